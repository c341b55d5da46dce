// The user's own copy of the Ascend C library.
#pragma once

#include <llvm/Support/Error.h>

#include <filesystem>
#include <string>
#include <vector>

namespace npusan::driver {

struct AscendC {
  std::string header;              // kernel_operator.h
  std::vector<std::string> roots;  // all of the library lies under these
  std::vector<std::string> includeFolders;
};

// `home` is a CANN toolkit or an asc-devkit checkout. What a checkout lacks and an installation
// has (one generated header and a few aliases) is made from it, in the user's cache folder.
llvm::Expected<AscendC> findAscendC(const std::filesystem::path& home);

}  // namespace npusan::driver
