// The host's side of a ring.
#pragma once

#include <algorithm>
#include <atomic>
#include <string>
#include <utility>

#include "recorder/ring/ring.h"

namespace npusan {

class RingReader {
 public:
  explicit RingReader(RingHeader& ring) : ring_(&ring) {}

  // Appends every published record to `out` and frees its space. Returns how many records the
  // writer has dropped since the last call.
  u64 drain(std::string& out) {
    const u64 written = std::atomic_ref(ring_->written).load(std::memory_order_acquire);
    // Read after `written`, so that no record is delivered before a loss that precedes it is known.
    const u64 dropped = std::atomic_ref(ring_->dropped).load(std::memory_order_acquire);
    const u64 start = ring_->read % ring_->capacity;
    const u64 size = written - ring_->read;
    const u64 beforeEnd = std::min(size, ring_->capacity - start);
    const char* data = reinterpret_cast<const char*>(ring_->data());
    out.append(data + start, beforeEnd).append(data, size - beforeEnd);
    std::atomic_ref(ring_->read).store(written, std::memory_order_release);
    return dropped - std::exchange(dropped_, dropped);
  }

 private:
  RingHeader* ring_;
  u64 dropped_ = 0;
};

}  // namespace npusan
