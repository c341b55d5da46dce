#include "driver/library/cache_folder.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/resource.h>
#include <unistd.h>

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

// A variable that is empty counts as unset. LLVM would take it for the current folder.
std::optional<fs::path> folderIn(const char* variable) {
  const StringRef value = std::getenv(variable);
  return value.empty() ? std::nullopt : std::optional(fs::absolute(value.str()));
}

std::optional<fs::path> claimUsual() {
  if (const std::optional<fs::path> chosen = folderIn("XDG_CACHE_HOME")) return claim(*chosen / "npusan");
  SmallString<128> home;
  if (!sys::path::home_directory(home) || home.empty()) return std::nullopt;
  return claim(fs::absolute(home.c_str()) / ".cache/npusan");
}

fs::path spareName() {
  return folderIn("TMPDIR").value_or("/tmp") / fmt::format("npusan-cache-{}", getuid());
}

}  // namespace

std::optional<fs::path> findCacheFolder() {
  const std::optional<fs::path> usual = claimUsual();
  return usual ? usual : claim(spareName());
}

fs::path cacheFolder() {
  const std::optional<fs::path> usual = claimUsual();
  return usual ? *usual : spareCacheFolder();
}

fs::path spareCacheFolder() {
  if (const std::optional<fs::path> folder = claim(spareName())) return *folder;
  throw std::runtime_error(fmt::format(
      "cannot make {} a private cache folder; set XDG_CACHE_HOME to a folder that only you can write to",
      spareName().native()));
}

bool writeWholeOrNot(const fs::path& file, std::string_view bytes) {
  // Going past this limit would end the process.
  if (rlimit size = {}; getrlimit(RLIMIT_FSIZE, &size) == 0 && bytes.size() > size.rlim_cur) return false;
  std::string draft = file.native() + "-XXXXXX";
  const int descriptor = mkstemp(draft.data());
  if (descriptor < 0) return false;
  raw_fd_ostream out(descriptor, /*shouldClose=*/true);
  out << bytes;
  out.close();
  const bool written = !out.has_error() && !sys::fs::rename(draft, file.native());
  out.clear_error();
  if (!written) unlink(draft.c_str());
  return written;
}

}  // namespace npusan::driver
