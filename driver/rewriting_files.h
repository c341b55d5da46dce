#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "compiler_pass/ir/passes.h"

namespace npusan::driver {

// The real file system, with every source outside the libraries rewritten as it is opened.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> rewritingFileSystem(const pass::Options& options);

}  // namespace npusan::driver
