// Turns the paths that the compiler saw into the paths of a repository.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "host_analyzer/base/stacks.h"

namespace npusan {

class SourceTree {
 public:
  // The checkout that holds the working folder.
  SourceTree() = default;
  // The checkouts that programs were built in.
  explicit SourceTree(std::vector<std::string> roots) : roots_(std::move(roots)) {}

  // Relative to its checkout, absolute if it is in none, and empty if the frame has only a pc.
  const std::string& pathOf(const Frame& frame) const { return pathsOf(frame).inOwnCheckout; }
  // For a viewer that opens the file in this checkout: the same, but absolute if it is another repository's.
  const std::string& linkOf(const Frame& frame) const { return pathsOf(frame).link; }
  // The file that such a viewer opens.
  std::string fileOf(const Frame& frame) const;

  // For a file in no known checkout: its path from the folder in which it was compiled, which is the same in
  // every copy of a project. Otherwise the same as pathOf.
  std::string pathInAnyCopy(const Frame& frame) const;

 private:
  struct Paths {
    std::string inOwnCheckout;
    std::string link;
  };

  std::vector<std::filesystem::path> roots() const;
  const Paths& pathsOf(const Frame& frame) const;
  Paths locate(const Frame& frame) const;

  std::vector<std::string> roots_;
  mutable std::map<std::pair<std::string, std::string>, Paths> known_;
};

}  // namespace npusan
