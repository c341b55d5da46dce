// A precompiled header in the cache folder, with what it was made from.
//
// An entry cannot go stale: it lists every path that was looked at while it was made, and is used only while
// all of them hold the same. A cache that is damaged, full or missing costs only time.
#pragma once

#include <optional>

#include "driver/library/seen_paths.h"

namespace npusan::driver {

// The buffer's name says what is in it, and is no path on the disk.
using HeaderBytes = std::shared_ptr<const llvm::MemoryBuffer>;
HeaderBytes namedByContents(llvm::SmallVector<char, 0> bytes);

class CacheEntry {
 public:
  explicit CacheEntry(u64 key) : key_(key) {}
  CacheEntry(const CacheEntry&) = delete;
  ~CacheEntry();

  // False if there is none, or if it is out of date.
  bool load();
  // Waits for any other build that is making it. They in turn wait for as long as this object lives.
  void lock();
  // Unless one of the paths has been written since that time of fileClock().
  void store(i64 readSince) const;

  std::vector<SeenPath> paths;
  std::string notes;
  HeaderBytes header;              // may be null
  std::optional<u32> firstChange;  // the position of the path for which load() has failed

 private:
  u64 key_;
  bool locked_ = false;
};

}  // namespace npusan::driver
