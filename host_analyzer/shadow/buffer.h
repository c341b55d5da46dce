// A GM allocation or one core's on-chip buffer, and what the checkers remember about it.
#pragma once

#include <array>
#include <map>

#include "host_analyzer/shadow/definedness.h"
#include "host_analyzer/shadow/history.h"
#include "host_analyzer/shadow/pool.h"
#include "host_analyzer/shadow/read_log.h"

namespace npusan {

class TaskHistory;
struct SharedBuffer;

// Between a tensor's end and the reuse of its memory, only some streams may still use it.
struct EndedTensor {
  StackId stack;
  u32 ownStream;
  std::vector<u32> recordedStreams;

  bool allows(u32 stream) const {
    return stream == 0 || stream == ownStream || std::ranges::count(recordedStreams, stream) > 0;
  }
};

struct Buffer : MemoryObject {
  Buffer(Space where, Range range, bool defined) : MemoryObject{where, range}, values(range, defined) {}

  Definedness values;
  std::unique_ptr<History> history;         // of the launches that are running, the latest to come here first
  std::unique_ptr<ReadLog> undefinedReads;  // if there have been any
  std::unique_ptr<Pool> pool;               // if the program divides it
  std::unique_ptr<ByteSet> used;            // if unused memory is looked for
  std::shared_ptr<TaskHistory> tasks;       // of the launches and copies that have ended
  std::unique_ptr<EndedTensor> ended;
  SharedBuffer* shared = nullptr;  // if other processes may map it
  u32 device = 0;
  bool imported = false;        // from another process
  bool filledByOthers = false;  // it is a core's own, and another core has copied into it
};

// A process's GM. Freed allocations stay until their addresses are used again.
class Allocations {
 public:
  Buffer& add(Range range, bool defined);

  // Drops a freed allocation, unless a running launch has used it.
  void forget(i64 address);

  // The allocation that holds `address`, or else the nearest one within a few MiB, or else null.
  Buffer* near(i64 address) {
    Buffer*& remembered = cache_[static_cast<u32>(address >> kReachBits) * 0x9E3779B1 >> (32 - kCacheBits)];
    if (remembered == nullptr || !remembered->bounds.contains(address)) remembered = search(address);
    return remembered;
  }

  std::map<i64, Buffer>& all() { return buffers_; }

  // Whether any buffer has a pool or counts its used bytes.
  bool watched() const { return watched_; }
  void watch() { watched_ = true; }

 private:
  static constexpr u32 kReachBits = 23;
  static constexpr i64 kReach = i64{1} << kReachBits;
  static constexpr u32 kCacheBits = 7;

  Buffer* search(i64 address);

  std::map<i64, Buffer> buffers_;
  std::array<Buffer*, size_t{1} << kCacheBits> cache_{};
  bool watched_ = false;
};

}  // namespace npusan
