// Where npusan's own files are, in a build folder and in an installation alike.
#pragma once

#include <filesystem>

namespace npusan::driver {

struct Installation {
  std::filesystem::path prefix = std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
  std::filesystem::path headers = prefix / "include/npusan";
  std::filesystem::path libraries = prefix / "lib";
};

}  // namespace npusan::driver
