#include "driver/library/cache_entry.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/SmallVectorMemoryBuffer.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>

#include <thread>

#include "driver/library/cache_folder.h"
#include "recorder/dump/wire.h"

using namespace llvm;
using namespace std::chrono_literals;

namespace npusan::driver {
namespace {

constexpr CachePruningPolicy kBounds{.Interval = 2s, .MaxSizeBytes = u64{1} << 30U};
// The other build may have been suspended.
constexpr std::chrono::seconds kLongestWait = 60s;

// Empty if there is none.
const std::string& entryFolder() {
  static const std::string folder = findCacheFolder().value_or("");
  return folder;
}

// pruneCache looks only at these names.
std::string nameOfEntry(u64 key) { return fmt::format("llvmcache-{:016x}.entry", key); }
std::string nameOfHeader(u64 hash) { return fmt::format("/npusan/llvmcache-{:016x}.pch", hash); }

std::string pathInCache(StringRef name) { return (entryFolder() + "/" + sys::path::filename(name)).str(); }

// Once it is mapped, pruning cannot take it away.
std::unique_ptr<MemoryBuffer> mapCached(StringRef name) {
  Expected<sys::fs::file_t> file = sys::fs::openNativeFileForRead(pathInCache(name));
  if (!file) return consumeError(file.takeError()), nullptr;
  const timespec used[] = {{0, UTIME_NOW}, {0, UTIME_OMIT}};  // pruning drops the longest unused first
  futimens(*file, used);
  auto bytes = MemoryBuffer::getOpenFile(*file, name, -1, /*RequiresNullTerminator=*/false);
  sys::fs::closeFile(*file);
  return bytes ? std::move(*bytes) : nullptr;
}

// Each key has a byte of one file. Such a lock ends with its process, and no child inherits it.
bool setEntryLock(u64 key, short type) {
  static const int locks = open(pathInCache("locks").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  const flock range{.l_type = type, .l_whence = SEEK_SET, .l_start = static_cast<off_t>(key / 4), .l_len = 1};
  return locks < 0 || fcntl(locks, F_SETLK, &range) == 0 || (errno != EAGAIN && errno != EACCES);
}

struct StoredEntry {
  std::vector<SeenPath> paths;
  std::string notes;
  std::string header;
  NPUSAN_FIELDS(paths, notes, header)
};

std::string checksumOf(StringRef bytes) { return fmt::format("{:016x}", xxh3_64bits(bytes)); }

}  // namespace

HeaderBytes namedByContents(SmallVector<char, 0> bytes) {
  const std::string name = nameOfHeader(xxh3_64bits(StringRef(bytes.data(), bytes.size())));
  return std::make_shared<SmallVectorMemoryBuffer>(std::move(bytes), name, /*RequiresNullTerminator=*/false);
}

CacheEntry::~CacheEntry() {
  if (locked_) setEntryLock(key_, F_UNLCK);
}

bool CacheEntry::load() {
  header = nullptr;
  firstChange.reset();
  const std::unique_ptr<MemoryBuffer> file = entryFolder().empty() ? nullptr : mapCached(nameOfEntry(key_));
  if (!file) return false;
  const auto [checksum, fields] = file->getBuffer().split('\n');
  if (checksum != checksumOf(fields)) return false;
  StoredEntry stored;
  FieldReader(fields).read(stored);
  paths = std::move(stored.paths);
  notes = std::move(stored.notes);
  if (const auto changed = find_if_not(paths, std::mem_fn(&SeenPath::holds)); changed != paths.end()) {
    firstChange = changed->position;
    return false;
  }
  if (stored.header.empty()) return true;
  header = mapCached(stored.header);
  if (header && nameOfHeader(xxh3_64bits(header->getBuffer())) != stored.header) header = nullptr;
  return header != nullptr;
}

void CacheEntry::lock() {
  if (entryFolder().empty()) return;
  const auto end = std::chrono::steady_clock::now() + kLongestWait;
  while (!setEntryLock(key_, F_WRLCK) && std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(5ms);
  locked_ = true;
}

void CacheEntry::store(i64 readSince) const {
  const auto isUntouched = [readSince](const SeenPath& path) { return path.isUntouchedSince(readSince); };
  if (entryFolder().empty() || !all_of(paths, isUntouched)) return;
  const StringRef name = header ? header->getBufferIdentifier() : "";
  std::string fields;
  appendField(fields, StoredEntry{paths, notes, name.str()});
  if (!header || writeWholeOrNot(pathInCache(name), header->getBuffer()))
    writeWholeOrNot(pathInCache(nameOfEntry(key_)), checksumOf(fields) + "\n" + fields);
  pruneCache(entryFolder(), kBounds);
}

}  // namespace npusan::driver
