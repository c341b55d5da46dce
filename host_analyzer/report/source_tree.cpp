#include "host_analyzer/report/source_tree.h"

#include <climits>
#include <filesystem>
#include <optional>

namespace fs = std::filesystem;

namespace npusan {
namespace {

bool isThere(const fs::path& path) {
  std::error_code unreachable;
  return fs::exists(path, unreachable);
}

fs::path resolved(const fs::path& path) {
  std::error_code unreachable;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), unreachable);
  return unreachable ? path.lexically_normal() : real;
}

std::optional<fs::path> checkoutOf(fs::path folder) {
  for (; folder.has_relative_path(); folder = folder.parent_path()) {
    if (isThere(folder / ".git")) return folder;
  }
  return std::nullopt;
}

}  // namespace

const std::string& SourceTree::pathOf(const Frame& frame) const {
  const auto [entry, added] = known_.try_emplace({std::string(frame.directory), std::string(frame.file)});
  if (added && !frame.file.empty()) entry->second = locate(frame);
  return entry->second;
}

std::string SourceTree::locate(const Frame& frame) const {
  if (frame.directory.size() + frame.file.size() > PATH_MAX) return std::string(frame.file);
  const fs::path file = resolved(fs::path(frame.directory) / frame.file);
  std::vector<fs::path> roots(roots_.begin(), roots_.end());
  if (roots.empty()) roots.push_back(checkoutOf(fs::current_path()).value_or(fs::current_path()));
  if (const std::optional<fs::path> own = checkoutOf(file.parent_path())) roots.push_back(*own);
  for (const fs::path& root : roots) {
    const fs::path relative = file.lexically_relative(resolved(root));
    if (!relative.empty() && *relative.begin() != "..") return relative;
  }
  if (frame.library || isThere(file)) return file;
  // It was built on another machine: take the longest end of its path that this checkout has.
  for (fs::path end = file.relative_path(); !end.empty(); end = end.lexically_relative(*end.begin())) {
    if (end == ".") break;
    if (isThere(roots.front() / end)) return end;
  }
  return file;
}

}  // namespace npusan
