// The -I folders of a source matter to a shared header only if one holds a file by a name that it includes.
#pragma once

#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>

#include <set>

#include "driver/library/seen_paths.h"

namespace npusan::driver {

using FolderNames = std::set<std::string>;

FolderNames userFoldersOf(const clang::HeaderSearchOptions& search);
void leaveOutFolders(clang::HeaderSearchOptions& search, const FolderNames& folders);

// Tells `note` each name that the preprocessor looks for in the search path, once.
void watchSearches(clang::Preprocessor& preprocessor, std::function<void(llvm::StringRef name)> note);

class FolderProbe {
 public:
  bool finds(const std::string& folder, llvm::StringRef name);

  // While these hold, what was not found stays so.
  std::vector<SeenPath> misses;

 private:
  llvm::StringMap<bool> exists_;
};

}  // namespace npusan::driver
