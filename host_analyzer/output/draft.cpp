#include "host_analyzer/output/draft.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <random>

namespace npusan {

Draft::Draft(const Destination& destination) : destination_(&destination) {
  const std::filesystem::path folder = destination.path.parent_path();
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw UsageError(fmt::format("cannot write {}: {}", destination.name, error.message()));
  const mode_t mode = destination.id ? destination.mode & ACCESSPERMS : DEFFILEMODE;
  file_ = FileDescriptor(open(folder.c_str(), O_RDWR | O_TMPFILE | O_CLOEXEC, mode));
  // NFS, for one, has no nameless files.
  if (fd() < 0) {
    // Process ids repeat across the containers that share a folder.
    hiddenName_ = folder / fmt::format(".npusan-{:08x}.part", std::random_device()());
    file_ = FileDescriptor(open(hiddenName_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  }
  if (fd() < 0) failWithErrno("cannot write " + destination.name);
  if (!destination.id) return;
  std::ignore = fchown(fd(), destination.owner, destination.group);  // only root can give a file away
  fchmod(fd(), mode);                                                // past the umask
}

Draft::~Draft() {
  if (!hiddenName_.empty()) unlink(hiddenName_.c_str());
}

// A link never replaces a file, so of two runs that end at once, one finds the other's.
bool Draft::publishAs(const std::filesystem::path& path) {
  const std::string own = hiddenName_.empty() ? pathOfDescriptor(fd()) : hiddenName_;
  if (linkat(AT_FDCWD, own.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0) {
    if (!hiddenName_.empty()) unlink(std::exchange(hiddenName_, {}).c_str());
    return true;
  }
  const int cause = errno;
  if (cause == EEXIST) {
    if (!std::filesystem::is_directory(path)) return false;
  } else if (!hiddenName_.empty() && rename(hiddenName_.c_str(), path.c_str()) == 0) {  // FAT has no links
    hiddenName_.clear();
    return true;
  }
  errno = cause == EEXIST ? EISDIR : cause;
  failWithErrno("cannot write " + destination_->name);
}

}  // namespace npusan
