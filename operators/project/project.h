// A folder with op_host/ and op_kernel/, as msopgen makes it or as one of many in a repository.
#pragma once

#include <map>

#include "operators/project/cmake_file.h"
#include "recorder/chip/soc.h"

namespace npusan::op {

// The chip, by the names that operator projects use.
struct Target {
  explicit Target(Soc product);

  // Whether the file lies in a folder such as arch35 that is for another chip, or is named so.
  bool excludes(const fs::path& file) const;

  Soc soc;
  std::string computeUnit;  // such as ascend910b
  std::string archFolder;   // such as arch22
};

class Repository;

struct Project {
  Project(const fs::path& path, const Repository& holder);

  // Those that hold the host's code: not the hand-written aclnn layer, nor tests.
  std::vector<fs::path> hostSources() const;
  std::vector<fs::path> hostIncludeFolders() const;
  // It comes first, and is followed by all that its DEPENDENCIES lead to.
  std::vector<const Project*> withDependencies() const;

  fs::path folder;
  fs::path kernelFolder;
  const Repository* repository;
  std::vector<CMakeCommand> commands;  // of its own CMakeLists.txt, and those of op_host and op_kernel
};

class Repository {
 public:
  // Throws if that is no operator project.
  explicit Repository(const fs::path& operatorFolder);
  // A project of any layout, as CMake has evaluated it.
  Repository(const fs::path& folder, const fs::path& kernelFolder, std::vector<CMakeCommand> commands);
  Repository(const Repository&) = delete;
  Repository& operator=(const Repository&) = delete;

  // The operator's own folder, if it stands alone.
  const fs::path& root() const { return root_; }
  const Project& subject() const { return *subject_; }
  // By the name of its folder. The nearest to the subject, or null.
  const Project* find(const std::string& name) const;
  std::vector<const Project*> all() const;
  // Those of the repository's common/.
  std::vector<fs::path> commonSources() const;

 private:
  void index(const fs::path& folder, int depth);
  const Project& at(const fs::path& folder) const;

  fs::path root_;
  std::multimap<std::string, fs::path> folders_;
  mutable std::map<fs::path, Project> projects_;
  const Project* subject_;
};

}  // namespace npusan::op
