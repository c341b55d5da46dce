#include "host_analyzer/base/source_tree.h"

#include <climits>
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

std::vector<fs::path> SourceTree::roots() const {
  if (!roots_.empty()) return {roots_.begin(), roots_.end()};
  return {checkoutOf(fs::current_path()).value_or(fs::current_path())};
}

std::string SourceTree::fileOf(const Frame& frame) const { return roots().front() / linkOf(frame); }

const SourceTree::Paths& SourceTree::pathsOf(const Frame& frame) const {
  const auto [entry, added] = known_.try_emplace({std::string(frame.directory), std::string(frame.file)});
  if (added && !frame.file.empty()) entry->second = locate(frame);
  return entry->second;
}

std::string SourceTree::pathInAnyCopy(const Frame& frame) const {
  const std::string& path = pathOf(frame);
  if (frame.directory.size() + frame.file.size() > PATH_MAX) return path;
  const fs::path file = fs::path(frame.directory) / frame.file;
  const bool inCheckout = !path.starts_with('/') && (!roots_.empty() || checkoutOf(fs::current_path()) ||
                                                     checkoutOf(file.parent_path()));
  return inCheckout ? path : file.lexically_normal().lexically_proximate(frame.directory).native();
}

SourceTree::Paths SourceTree::locate(const Frame& frame) const {
  const auto at = [](const fs::path& path) { return Paths{path, path}; };
  if (frame.directory.size() + frame.file.size() > PATH_MAX) return at(frame.file);
  const fs::path file = resolved(fs::path(frame.directory) / frame.file);
  const std::optional<fs::path> current = checkoutOf(fs::current_path());
  const std::vector<fs::path> roots = this->roots();
  for (const fs::path& root : roots) {
    const fs::path relative = file.lexically_relative(resolved(root));
    if (!relative.empty() && *relative.begin() != "..") return at(relative);
  }
  if (const std::optional<fs::path> own = checkoutOf(file.parent_path())) {
    // It can stand for this checkout, as another clone does, or hold a dependency's headers.
    const fs::path relative = file.lexically_relative(*own);
    const bool builtInAnother = checkoutOf(resolved(frame.directory)).value_or(*own) != *own;
    const bool lackingHere = (current || !roots_.empty()) && !isThere(roots.front() / relative);
    return {relative, own != current && (builtInAnother || lackingHere) ? file : relative};
  }
  if (frame.library || isThere(file)) return at(file);
  // It was built on another machine: take the longest end of its path that this checkout has.
  for (fs::path end = file.relative_path(); !end.empty(); end = end.lexically_relative(*end.begin())) {
    if (end == ".") break;
    if (isThere(roots.front() / end)) return at(end);
  }
  return at(file);
}

}  // namespace npusan
