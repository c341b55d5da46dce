#include "driver/command/vendor_libraries.h"

#include <clang/Driver/Tool.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace npusan::driver {
namespace {

// Takes -lVALUE, -l VALUE, --library=VALUE or the like from the front of `words`.
std::optional<StringRef> takeLinkerOption(ArrayRef<const char*>& words, StringRef brief, StringRef full) {
  StringRef word = words.front();
  if ((word == brief || word == full) && words.size() > 1) {
    word = words[1];
    words = words.drop_front();
  } else if (!word.consume_front(brief) && !word.consume_front(full.str() + "=")) {
    return std::nullopt;
  }
  words = words.drop_front();
  return word;
}

std::vector<std::string> searchFoldersOf(ArrayRef<const char*> words) {
  std::vector<std::string> folders;
  while (!words.empty()) {
    if (const std::optional<StringRef> folder = takeLinkerOption(words, "-L", "--library-path")) {
      folders.push_back(folder->str());
    } else {
      words = words.drop_front();
    }
  }
  folders.emplace_back("/usr/local/lib");  // the linker adds it by itself
  return folders;
}

// `name` is what follows -l. Empty if the folder lacks it.
std::string libraryIn(const std::string& folder, StringRef name) {
  const std::string stem = folder + (name.starts_with(":") ? "/" + name.substr(1) : "/lib" + name).str();
  for (const char* extension :
       name.starts_with(":") ? SmallVector<const char*>{""} : SmallVector<const char*>{".so", ".a"}) {
    if (sys::fs::exists(stem + extension)) return stem + extension;
  }
  return "";
}

bool isVendorName(StringRef name) {
  if (name.consume_front(":lib")) name = name.split('.').first;
  return is_contained(split(NPUSAN_VENDOR_LIBRARIES, ','), name);
}

// A toolkit has ACL in its lib64, and may have a PART/lib64 for each of its parts. Those of a toolkit that
// npusan laid out are the right ones already.
bool isToolkitFolder(const std::string& folder) {
  if (!libraryIn(folder, "npusan_rt").empty()) return false;
  const auto holdsAcl = [](const std::string& place) {
    return !libraryIn(place, "ascendcl").empty() || !libraryIn(place, "acl_rt").empty();
  };
  return holdsAcl(folder) ||
         (sys::path::filename(StringRef(folder).rtrim('/')) == "lib64" && holdsAcl(folder + "/../../lib64"));
}

// What to give the linker for a library with a vendor's name, if the user has one.
std::optional<std::string> usersLibrary(StringRef name, ArrayRef<std::string> folders) {
  bool hidden = false;  // by a toolkit's, which the linker would find first
  for (const std::string& folder : folders) {
    const std::string file = libraryIn(folder, name);
    if (file.empty()) continue;
    if (!isToolkitFolder(folder)) return hidden ? file : "-l" + name.str();
    hidden = true;
  }
  return std::nullopt;
}

}  // namespace

void dropVendorLibraries(clang::driver::Compilation& compilation) {
  for (clang::driver::Command& command : compilation.getJobs()) {
    if (!command.getCreator().isLinkJob()) continue;
    const std::vector<std::string> folders = searchFoldersOf(command.getArguments());
    opt::ArgStringList kept;
    for (ArrayRef<const char*> words = command.getArguments(); !words.empty();) {
      ArrayRef<const char*> rest = words;
      const std::optional<StringRef> name = takeLinkerOption(rest, "-l", "--library");
      if (!name || !isVendorName(*name)) {
        kept.push_back(words.front());
        rest = words.drop_front();
      } else if (const std::optional<std::string> own = usersLibrary(*name, folders)) {
        kept.push_back(compilation.getArgs().MakeArgString(*own));
      }
      words = rest;
    }
    command.replaceArguments(kept);
  }
}

}  // namespace npusan::driver
