#pragma once

#include <llvm/Support/VirtualFileSystem.h>

#include "compiler_pass/ir/passes.h"
#include "driver/rewrite.h"

namespace npusan::driver {

// `files`, with every source outside the libraries rewritten as it is opened.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> rewritingFileSystem(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, const pass::Options& options,
    LaunchArguments arguments);

// `files`, with every source outside the libraries converted from the options' charset to UTF-8.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> convertingFileSystem(
    llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files, const pass::Options& options);

}  // namespace npusan::driver
