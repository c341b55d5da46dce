#include "operators/project/project.h"

#include "recorder/chip/operator_names.h"

namespace npusan::op {
namespace {

constexpr int kDeepestOperator = 4;

bool isFolder(const fs::path& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

bool isSource(const fs::path& file) { return file.extension() == ".cpp" || file.extension() == ".cc"; }

bool holdsOperators(const fs::path& folder) {
  return isFolder(folder / "common") && isRegularFile(folder / "CMakeLists.txt") &&
         (isFolder(folder / "cmake") || isFolder(folder / "scripts"));
}

size_t sharedLength(const std::string& one, const std::string& other) {
  return std::ranges::mismatch(one, other).in1 - one.begin();
}

}  // namespace

Target::Target(Soc product) : soc(std::move(product)) {
  archFolder = platformFiguresOf(soc.chip).archFolder;
  computeUnit = computeUnitOf(soc);
}

bool Target::excludes(const fs::path& file) const {
  static const llvm::Regex kArch("(^|[/_])(arch[0-9][0-9])([/_.]|$)");
  const std::vector<Words> named = matchesOf(kArch, file.native());
  // Older projects call the folder of arch22 arch32.
  return !named.empty() && named.back()[2] != archFolder &&
         !(named.back()[2] == "arch32" && archFolder == "arch22");
}

Project::Project(const fs::path& path, const Repository& holder)
    : folder(path), kernelFolder(path / "op_kernel"), repository(&holder) {
  const CMakeFile own = readCMakeFile(folder / "CMakeLists.txt", {{"CMAKE_SOURCE_DIR", holder.root()},
                                                                  {"PROJECT_SOURCE_DIR", holder.root()}});
  commands = own.commands;
  for (const char* part : {"op_host", "op_kernel"})
    llvm::append_range(commands, readCMakeFile(folder / part / "CMakeLists.txt", own.variables).commands);
}

std::vector<fs::path> Project::hostSources() const {
  static const llvm::Regex kNotHost("(^|/)(op_api|tests?|build[^/]*|autogen)/|(^|/)(aclnn_|fallback_)[^/]*$");
  std::vector<fs::path> sources;
  for (const char* part : {"op_host", "op_tiling"}) {
    for (const fs::path& file : filesBelow(folder / part)) {
      if (isSource(file) && !kNotHost.match(file.lexically_relative(folder).native()))
        sources.push_back(file);
    }
  }
  return sources;
}

std::vector<fs::path> Project::hostIncludeFolders() const {
  std::vector<fs::path> folders;
  const auto add = [&folders](const fs::path& path) {
    if (isFolder(path) && !llvm::is_contained(folders, path)) folders.push_back(path);
  };
  for (const Project* project : withDependencies()) {
    add(project->folder / "op_host");
    if (project->folder != repository->root()) add(project->folder.parent_path());
    for (const CMakeCommand& command : project->commands) {
      if (!StringRef(command.name).ends_with("include_directories")) continue;
      for (const fs::path path : command.arguments) {
        if (path.is_absolute() && path.native().starts_with(repository->root().native()))
          add(path.lexically_normal());
      }
    }
  }
  add(repository->root());
  for (const char* part : {"common/inc", "common/inc/op_host", "common/include"})
    add(repository->root() / part);
  return folders;
}

std::vector<const Project*> Project::withDependencies() const {
  std::vector<const Project*> projects = {this};
  for (size_t next = 0; next < projects.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const CMakeCommand& command : projects[next]->commands) {
      for (const std::string& name : command.valuesOf("DEPENDENCIES")) {
        const Project* found = repository->find(name);
        if (found != nullptr && !llvm::is_contained(projects, found)) projects.push_back(found);
      }
    }
  }
  return projects;
}

Repository::Repository(const fs::path& operatorFolder) {
  if (!isFolder(operatorFolder))
    throw UsageError(fmt::format("there is no folder {}", operatorFolder.native()));
  for (const char* part : {"op_host", "op_kernel"}) {
    if (!isFolder(operatorFolder / part))
      throw UsageError(
          fmt::format("{} is no operator project: it has no {}/", operatorFolder.native(), part));
  }
  const fs::path folder = root_ = fs::canonical(operatorFolder);
  fs::path above = folder.parent_path();
  for (int depth = 1; depth <= kDeepestOperator && root_ == folder; ++depth, above = above.parent_path()) {
    if (holdsOperators(above)) root_ = above;
  }
  if (root_ != folder) index(root_, 1);
  subject_ = &at(folder);
}

Repository::Repository(const fs::path& folder, const fs::path& kernelFolder,
                       std::vector<CMakeCommand> commands)
    : root_(folder), subject_(&at(folder)) {
  if (!isFolder(kernelFolder))
    throw UsageError(fmt::format("the kernels' folder {} has gone", kernelFolder.native()));
  projects_.at(folder).kernelFolder = kernelFolder;
  projects_.at(folder).commands = std::move(commands);
}

void Repository::index(const fs::path& folder, int depth) {
  for (const fs::path& entry : entriesOf(folder)) {
    const std::string name = entry.filename();
    if (!isFolder(entry) || name.starts_with('.') || name.starts_with("build") || name == "tests") continue;
    if (isFolder(entry / "op_host") || isFolder(entry / "op_kernel")) {
      folders_.emplace(name, entry);
    } else if (depth < kDeepestOperator) {
      index(entry, depth + 1);
    }
  }
}

const Project& Repository::at(const fs::path& folder) const {
  return projects_.try_emplace(folder, folder, *this).first->second;
}

const Project* Repository::find(const std::string& name) const {
  const auto [first, last] = folders_.equal_range(name);
  // Among equals, one that is not under experimental/ has the shorter path.
  const auto nearest = std::ranges::max_element(first, last, {}, [this](const auto& entry) {
    const std::string category = entry.second.parent_path();
    return std::pair(sharedLength(category, subject_->folder) == category.size(), -std::ssize(category));
  });
  return nearest != last ? &at(nearest->second) : nullptr;
}

std::vector<const Project*> Repository::all() const {
  std::vector<const Project*> projects;
  for (const auto& [name, folder] : folders_) {
    if (find(name)->folder == folder) projects.push_back(&at(folder));
  }
  return projects;
}

std::vector<fs::path> Repository::commonSources() const {
  std::vector<fs::path> sources = filesBelow(root_ / "common/src");
  std::erase_if(sources, [](const fs::path& file) { return !isSource(file); });
  return sources;
}

}  // namespace npusan::op
