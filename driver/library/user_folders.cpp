#include "driver/library/user_folders.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace npusan::driver {
namespace {

class SearchWatcher : public clang::PPCallbacks {
 public:
  SearchWatcher(const clang::SourceManager& sources, std::function<void(StringRef)> note)
      : sources_(sources), note_(std::move(note)) {}

 private:
  void InclusionDirective(clang::SourceLocation where, const clang::Token& directive, StringRef name,
                          bool angled, clang::CharSourceRange /*range*/, clang::OptionalFileEntryRef file,
                          StringRef foundIn, StringRef /*relative*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    const clang::OptionalFileEntryRef includer = sources_.getFileEntryRefForID(sources_.getFileID(where));
    const bool looksBeside = !angled && directive.getIdentifierInfo()->getName() == "include";
    if (!looksBeside || !file || !includer || foundIn != includer->getDir().getName()) noteOnce(name);
  }
  void HasInclude(clang::SourceLocation /*where*/, StringRef name, bool /*angled*/,
                  clang::OptionalFileEntryRef /*file*/, clang::SrcMgr::CharacteristicKind /*kind*/) override {
    noteOnce(name);
  }
  void noteOnce(StringRef name) {
    if (known_.insert(name).second) note_(name);
  }

  const clang::SourceManager& sources_;
  std::function<void(StringRef)> note_;
  StringSet<> known_;
};

// -I can also name a header map.
bool isUserFolder(const clang::HeaderSearchOptions::Entry& entry) {
  return is_contained({clang::frontend::Quoted, clang::frontend::Angled}, entry.Group) &&
         entry.IsFramework == 0 && !sys::fs::is_regular_file(entry.Path);
}

}  // namespace

FolderNames userFoldersOf(const clang::HeaderSearchOptions& search) {
  FolderNames folders;
  for (const auto& entry : make_filter_range(search.UserEntries, isUserFolder)) folders.insert(entry.Path);
  return folders;
}

void leaveOutFolders(clang::HeaderSearchOptions& search, const FolderNames& folders) {
  erase_if(search.UserEntries,
           [&folders](const auto& entry) { return folders.contains(entry.Path) && isUserFolder(entry); });
}

void watchSearches(clang::Preprocessor& preprocessor, std::function<void(StringRef)> note) {
  preprocessor.addPPCallbacks(
      std::make_unique<SearchWatcher>(preprocessor.getSourceManager(), std::move(note)));
}

// One missing folder answers for all the names under it.
bool FolderProbe::finds(const std::string& folder, StringRef name) {
  std::string path = folder;
  for (const StringRef step : split(name, '/')) {
    (path += '/') += step;
    const auto [known, isNew] = exists_.try_emplace(path, false);
    if (isNew) known->second = sys::fs::exists(path);
    if (known->second) continue;
    if (isNew) misses.push_back({.path = path});
    return false;
  }
  // A folder, such as "memory", may have a header's name.
  if (!sys::fs::is_directory(path)) return true;
  misses.push_back(SeenPath::at(path, 0));
  return false;
}

}  // namespace npusan::driver
