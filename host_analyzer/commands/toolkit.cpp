#include "host_analyzer/commands/toolkit.h"

#include <filesystem>

#include "host_analyzer/base/files.h"

namespace npusan {

void toolkitCommand(const ToolkitOptions& options) {
  const std::filesystem::path prefix =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  const std::string program = prefix / "libexec/npusan-toolkit";
  std::vector<const char*> words = {program.c_str(), options.folder.c_str()};
  for (const auto& [name, folder] : options.sources)
    words.insert(words.end(), {name.c_str(), folder.c_str()});
  words.push_back(nullptr);
  execv(program.c_str(), const_cast<char* const*>(words.data()));
  failWithErrno("cannot run " + program);
}

}  // namespace npusan
