#include "driver/library/seen_paths.h"

#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

using namespace llvm;

namespace npusan::driver {
namespace {

// The stamps, and the contents, of what is no regular file.
enum : u8 { kNothing, kFolder, kDevice };

constexpr i64 kSecond = 1'000'000'000;
constexpr i64 kCoarsestFileTime = 2 * kSecond;

i64 nanosecondsOf(timespec time) { return time.tv_sec * kSecond + time.tv_nsec; }

struct Stamp {
  explicit Stamp(const std::string& path) {
    struct stat file = {};
    if (stat(path.c_str(), &file) != 0) return;
    value = S_ISDIR(file.st_mode) ? kFolder : kDevice;
    if (!S_ISREG(file.st_mode)) return;
    changed = nanosecondsOf(file.st_ctim);  // which no program can set back
    const i64 facts[] = {static_cast<i64>(file.st_dev), static_cast<i64>(file.st_ino), file.st_size,
                         nanosecondsOf(file.st_mtim), changed};
    value = xxh3_64bits(ArrayRef(reinterpret_cast<const u8*>(facts), sizeof facts));
  }

  u64 value = kNothing;
  i64 changed = 0;
};

u64 contentsAt(const std::string& path, const Stamp& stamp) {
  if (stamp.value <= kDevice) return stamp.value;
  const auto file = MemoryBuffer::getFile(path, false, false);
  return file ? xxh3_64bits((*file)->getBuffer()) : kNothing;
}

}  // namespace

i64 fileClock() {
  timespec now = {};
  clock_gettime(CLOCK_REALTIME, &now);
  return nanosecondsOf(now);
}

SeenPath SeenPath::at(std::string path, u32 position) {
  const Stamp stamp(path);
  const bool isFresh = stamp.changed > fileClock() - kCoarsestFileTime;
  const u64 contents = contentsAt(path, stamp);
  return {std::move(path), position, stamp.value, contents, isFresh};
}

bool SeenPath::isFile() const { return contents > kDevice; }

bool SeenPath::holds() const {
  const Stamp now(path);
  return (now.value == stamp && !wasFresh) || contentsAt(path, now) == contents;
}

bool SeenPath::isUntouchedSince(i64 time) const {
  if (stamp <= kDevice) return stamp != kDevice;
  // A date in the future comes from another machine's clock.
  const Stamp now(path);
  return now.value == stamp && (now.changed <= time || now.changed > fileClock() + kCoarsestFileTime);
}

ErrorOr<vfs::Status> RecordingFileSystem::status(const Twine& path) {
  note(path.str());
  return ProxyFileSystem::status(path);
}

ErrorOr<std::unique_ptr<vfs::File>> RecordingFileSystem::openFileForRead(const Twine& path) {
  note(path.str());
  return ProxyFileSystem::openFileForRead(path);
}

void RecordingFileSystem::note(const std::string& path) {
  if (known_.insert(path).second) seen.push_back(SeenPath::at(path, position));
}

}  // namespace npusan::driver
