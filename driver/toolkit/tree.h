// A folder that is being filled. Names are relative to it, and the first file to get a name keeps it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace npusan::toolkit {

class Tree {
 public:
  using Path = std::filesystem::path;

  explicit Tree(Path root) : root_(std::move(root)) {}

  const Path& root() const { return root_; }

  void addFolder(const Path& name) const;
  void write(const Path& name, std::string_view text) const;
  // A link to a relative `target` is made so that it survives a move of the tree.
  void link(const Path& name, const Path& target) const;
  // Links to each file under `folder`, so that several folders can share `name`.
  void linkEach(const Path& name, const Path& folder) const;
  // Links within `source` stay links. Any other file is copied.
  void copy(const Path& name, const Path& source, const Path& part = "") const;

 private:
  // False if the name is taken. Makes its folder.
  bool claim(const Path& name) const;

  Path root_;
};

// Everything under `folder` but folders, relative to it. Links are not followed. Empty if it is absent.
std::vector<std::filesystem::path> filesUnder(const std::filesystem::path& folder);

// Also true of the folder itself. Both are canonical.
bool liesIn(const std::filesystem::path& path, const std::filesystem::path& folder);

std::string readFile(const std::filesystem::path& path);
void writeFile(const std::filesystem::path& path, std::string_view text);

// Waits until no other process holds the folder's lock.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  int descriptor_;
};

}  // namespace npusan::toolkit
