#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "compiler_pass/ir/passes.h"
#include "driver/rewrite.h"

namespace npusan::driver {

// `files`, with every source outside the libraries rewritten as it is opened.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> rewritingFileSystem(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, const pass::Options& options,
    LaunchArguments arguments);

}  // namespace npusan::driver
