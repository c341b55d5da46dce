#include "host_analyzer/trace/dump_search.h"

#include <fmt/format.h>
#include <fnmatch.h>
#include <zlib.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <set>

#include "host_analyzer/base/files.h"
#include "recorder/dump/chunk.h"

namespace npusan {
namespace {

constexpr const char* kDumpExtension = ".npurec";

// Reads through gzip, if that is what the file is.
std::string unpackedHead(const std::string& path) {
  constexpr unsigned kBytes = 4096;
  std::string head(kBytes, '\0');
  gzFile file = gzopen(path.c_str(), "rbe");
  head.resize(std::max(gzread(file, head.data(), kBytes), 0));
  gzclose(file);
  return head;
}

bool isNamedLike(const std::filesystem::path& path, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(patterns, [name = path.filename()](const char* pattern) {
    return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0;
  });
}

bool isNamedAsBackup(const std::filesystem::path& path) {
  return isNamedLike(path, {"*~", "*.bak", "*.backup", "*.old", "*.orig", "*.save", "*.prev", "*.previous",
                            "*.previous-[0-9]"});
}

bool isNamedAsPacked(const std::filesystem::path& path) {
  return isNamedLike(path, {"*.gz", "*.tgz", "*.zst", "*.xz", "*.bz2", "*.lz4", "*.zip", "*.7z", "*.tar"});
}

// By its name alone, as of a broken link. A folder may be called shard.2.
bool mayHoldDumps(const std::filesystem::path& path) {
  return isNamedAsPacked(path) || !path.has_extension() || isNamedLike(path.extension(), {"*[0-9]*"});
}

// A compressed dump, or an archive whose first names show one.
bool isPackedDump(const std::filesystem::path& path) {
  if (!isNamedAsPacked(path)) return false;
  const std::string head = unpackedHead(path);
  return strcasestr(path.filename().c_str(), kDumpExtension) != nullptr || head.starts_with(kDumpMagic) ||
         head.find(kDumpExtension) != head.npos;
}

class DumpSearch {
 public:
  void add(const std::string& path) {
    std::error_code absent;
    if (!std::filesystem::is_directory(path, absent)) return addFile(path);
    found.searched = true;
    folders_.clear();
    // A shard that left nothing behind must not pass as clean.
    if (!search(path)) {
      throw UsageError(fmt::format("there is no *.npurec file under {}{}", path,
                                   found.gaps.empty() ? "" : "; " + found.gaps.back()));
    }
  }

  FoundDumps found;

 private:
  // A pipe gives other bytes each time.
  void addFile(const std::string& path) {
    const std::optional<FileId> id = fileIdOf(path);
    if (!id || !isRegularFile(path) || files_.insert(*id).second) found.files.push_back(path);
  }

  // True if it holds a dump.
  bool search(const std::filesystem::path& folder) {
    if (!folders_.insert(fileIdOf(folder)).second) return false;
    std::set<std::filesystem::path> entries;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error))
      entries.insert(entry->path());
    if (error) throw UsageError(fmt::format("cannot read {}: {}", folder.native(), error.message()));
    bool any = false;
    for (const std::filesystem::path& entry : entries) any |= visit(entry);
    return any;
  }

  bool visit(const std::filesystem::path& path) {
    std::error_code error;
    if (is_directory(path, error)) return search(path);
    if (isNamedAsBackup(path)) return false;
    // macOS keeps a file's attributes in ._NAME.
    if ((isNamedLike(path, {"*.npurec"}) && !isNamedLike(path, {"._*"})) ||
        readHead(path, kDumpMagic.size()) == kDumpMagic) {
      addFile(path);
      return true;
    }
    if (error) {
      if (error == std::errc::no_such_file_or_directory && !mayHoldDumps(path)) return false;
      found.gaps.push_back(fmt::format("{} was passed over: {}", path.native(), error.message()));
    } else if (isRegularFile(path) && isPackedDump(path) &&
               !isRegularFile(path.parent_path() / path.stem())) {
      found.gaps.push_back(path.native() + " was passed over; unpack it");
    }
    return false;
  }

  std::set<FileId> files_;
  std::set<std::optional<FileId>> folders_;  // a link may lead back up
};

}  // namespace

FoundDumps findDumps(const std::vector<std::string>& paths) {
  DumpSearch search;
  for (const std::string& path : paths) search.add(path);
  return search.found;
}

}  // namespace npusan
