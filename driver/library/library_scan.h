// How a source file includes Ascend C, which decides what can be precompiled for it.
#pragma once

#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace npusan::driver {

struct LibraryUse {
  // Texts that include of the library what the source does, the largest first. None unless it includes the
  // library at file scope.
  std::vector<std::string> headers;
  // Those that the source touches before then, each with the directives that make it what it then is.
  std::map<std::string, std::string> macros;
  unsigned position = 0;  // in the main file, of the last #include that has a part in this
};

LibraryUse scanLibraryUse(const clang::CompilerInvocation& invocation,
                          llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files,
                          const std::string& libraryHeader);

}  // namespace npusan::driver
