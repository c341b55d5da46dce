#include "driver/library/cache_folder.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include <optional>

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::driver {
namespace {

bool allows(const sys::fs::file_status& status, sys::fs::perms any) {
  return (status.permissions() & any) != sys::fs::no_perms;
}

// Whether a stranger could rename what is in it.
bool isOpenToOthers(const fs::path& folder) {
  sys::fs::file_status status;
  return sys::fs::status(folder.native(), status) ||
         (status.getUser() != geteuid() && status.getUser() != 0) ||
         (allows(status, sys::fs::others_write) && !allows(status, sys::fs::sticky_bit));
}

// The user may have linked it to another disk. Closing a folder that others could write to would
// come too late.
std::optional<fs::path> claim(const fs::path& name) {
  sys::fs::file_status status;
  if (sys::fs::create_directories(name.parent_path().native()) || isOpenToOthers(name.parent_path()) ||
      sys::fs::create_directory(name.native(), true, sys::fs::owner_all) ||
      sys::fs::status(name.native(), status, /*follow=*/false) || status.getUser() != geteuid()) {
    return std::nullopt;
  }
  std::error_code dangling;
  fs::path folder = fs::canonical(name, dangling);
  if (dangling || isOpenToOthers(folder.parent_path()) || sys::fs::status(folder.native(), status) ||
      !sys::fs::is_directory(status) || status.getUser() != geteuid() ||
      allows(status, sys::fs::group_write | sys::fs::others_write) ||
      sys::fs::setPermissions(folder.native(), sys::fs::owner_all)) {
    return std::nullopt;
  }
  return folder;
}

}  // namespace

fs::path cacheFolder() {
  if (SmallString<128> home; sys::path::cache_directory(home)) {
    if (const std::optional<fs::path> folder = claim(fs::absolute(fs::path(home.c_str()) / "npusan")))
      return *folder;
  }
  const fs::path spare = fs::absolute(fs::temp_directory_path()) / fmt::format("npusan-cache-{}", getuid());
  if (const std::optional<fs::path> folder = claim(spare)) return *folder;
  throw std::runtime_error(fmt::format(
      "cannot make {} a private cache folder; set XDG_CACHE_HOME to a folder that only you can write to",
      spare.native()));
}

}  // namespace npusan::driver
