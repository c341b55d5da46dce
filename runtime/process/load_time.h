// What held when the runtime was loaded. The program may have changed its folder since.
#pragma once

#include <filesystem>

namespace npusan::model {

struct LoadTime {
  std::filesystem::path workingFolder;
  std::filesystem::path installation;  // npusan's, which has bin/ and lib/
};

const LoadTime& atLoadTime();

}  // namespace npusan::model
