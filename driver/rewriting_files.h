#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "compiler_pass/ir/passes.h"

namespace npusan::driver {

// `files`, with every source outside the libraries rewritten as it is opened.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> rewritingFileSystem(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, const pass::Options& options);

}  // namespace npusan::driver
