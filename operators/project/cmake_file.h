// What a CMakeLists.txt says, without running it: the project's functions live in modules that are not open.
#pragma once

#include "operators/base/text.h"

namespace npusan::op {

struct CMakeCommand {
  std::string name;
  Words arguments;  // with the variables that the file itself sets

  // Those between `keyword` and the next argument in capitals.
  Words valuesOf(StringRef keyword) const;
};

// Every command, whatever condition it stands under. None if there is no such file.
std::vector<CMakeCommand> readCMakeFile(const fs::path& file);

}  // namespace npusan::op
