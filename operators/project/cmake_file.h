// What a CMakeLists.txt says, without running it: the project's functions live in modules that are not open.
#pragma once

#include <map>

#include "operators/base/text.h"

namespace npusan::op {

struct CMakeCommand {
  std::string name;
  Words arguments;  // with the values of their variables

  // Those between `keyword` and the next argument in capitals.
  Words valuesOf(StringRef keyword) const;
};

using CMakeVariables = std::map<std::string, std::string>;

struct CMakeFile {
  std::vector<CMakeCommand> commands;  // whatever condition they stand under
  CMakeVariables variables;            // at its end
};

// A missing file has no commands.
CMakeFile readCMakeFile(const fs::path& file, CMakeVariables inherited = {});

}  // namespace npusan::op
