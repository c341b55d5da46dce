// A ring of records in GM, with one writer (a core) and one reader (the host). Freestanding C++17.
//
//   | RingHeader | `capacity` bytes of records |
//
// `written` and `read` count bytes since the ring was made and never wrap; a byte's place is its
// count modulo the capacity. The writer publishes whole records only, which may straddle the end.
// No lock crosses the boundary, and each word has one owner.
#pragma once

#include "recorder/ring/encoder.h"

namespace npusan {

NPUSAN_ENUM(OnFull, Wait, Drop)

constexpr u64 kMinRingBytes = 512;
constexpr u64 kMaxRingBytes = u64{1} << 30U;
static_assert(kMinRingBytes >= kMaxRecordBytes);

// The two sides' words lie on separate cache lines, because a core writes whole lines back.
struct RingHeader {
  // Set by the host before the launch.
  alignas(kCacheLineBytes) u64 capacity;
  OnFull onFull;
  // The writer's.
  alignas(kCacheLineBytes) u64 written;
  u64 dropped;  // records
  u64 position;
  u64 limit;                   // bytes from `position` to here were free when the writer last looked
  u8 staged[kMaxRecordBytes];  // a record that may not fit before the limit
  // The reader's.
  alignas(kCacheLineBytes) u64 read;

  u8* data() { return reinterpret_cast<u8*>(this + 1); }
};

// `Platform` supplies the fences and cache maintenance: see plugin/record/platform_contract.h.
template <class Platform>
class RingWriter {
 public:
  explicit RingWriter(RingHeader& ring) : ring_(ring) {}

  // Inlined, so that the record stays in registers and its constant fields cost a store each.
  template <class Record>
  [[gnu::always_inline]] void write(const RecordHead& head, const Record& record) {
    constexpr u32 kLargest = maxEncodedSize<Record>();
    u8* bytes = ring_.position + kLargest < ring_.limit ? ring_.data() + ring_.position : ring_.staged;
    const u64 size = encodeRecord(bytes, head, record);
    if (bytes == ring_.staged) return writeStaged(ring_, size);
    Platform::writeBack(bytes, size);
    ring_.position += size;
    Platform::storeRelease(&ring_.written, ring_.written + size);
  }

 private:
  [[gnu::noinline, gnu::cold]] static void writeStaged(RingHeader& ring, u64 size) {
    u64 room = 0;
    while ((room = ring.capacity - (ring.written - Platform::loadAcquire(&ring.read))) < size) {
      if (ring.onFull == OnFull::Drop) {
        Platform::storeRelease(&ring.dropped, ring.dropped + 1);
        return;
      }
      Platform::waitForReader();
    }
    for (u64 i = 0; i < size; ++i) {
      ring.data()[ring.position] = ring.staged[i];
      Platform::writeBack(ring.data() + ring.position, 1);
      if (++ring.position == ring.capacity) ring.position = 0;
    }
    const u64 end = ring.position + room - size;
    ring.limit = end < ring.capacity ? end : ring.capacity;
    Platform::storeRelease(&ring.written, ring.written + size);
  }

  RingHeader& ring_;
};

}  // namespace npusan
