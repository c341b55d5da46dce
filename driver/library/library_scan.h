// How a source file includes Ascend C, which decides what can be precompiled for it.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/VirtualFileSystem.h>

namespace npusan::driver {

struct LibraryUse {
  // Headers beside the prelude that include what the source does, the largest first. None unless
  // it includes the library at file scope.
  std::vector<const char*> headers;
  llvm::StringSet<> macros;  // that the source touches before then
};

LibraryUse scanLibraryUse(const clang::CompilerInvocation& invocation,
                          llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                          const std::string& libraryHeader);

}  // namespace npusan::driver
