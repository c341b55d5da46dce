// The user's own copy of the Ascend C library.
#pragma once

#include <llvm/Support/Error.h>

#include <filesystem>
#include <string>
#include <vector>

namespace npusan::driver {

// The list of its files, which marks a folder that `npusan toolkit` laid out.
constexpr const char* kToolkitManifest = ".npusan-toolkit";

struct Library {
  std::string root;                  // empty if the user has none
  std::vector<std::string> folders;  // all of the library lies under these
  std::vector<std::string> includeFolders;
  std::string hostLibrary;  // the tiling functions, if `npusan toolkit` has built them
};

// `home` is a CANN toolkit or an asc-devkit checkout. What a checkout lacks and an installation
// has (one generated header and a few aliases) is made from it, in the user's cache folder. A toolkit of
// npusan's may have no Ascend C.
llvm::Expected<Library> findLibrary(const std::filesystem::path& home);

}  // namespace npusan::driver
