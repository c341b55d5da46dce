// A ring of records in GM, with one writer (a core) and one reader (the host). Freestanding C++17.
//
//   | RingHeader | `capacity` bytes of records |
//
// `written` and `read` count bytes since the ring was made and never wrap; a byte's place is its
// count modulo the capacity. The writer publishes whole records only, which may straddle the end.
// No lock crosses the boundary, and each word has one owner.
#pragma once

#include "recorder/encoder.h"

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
  u64 room;  // free bytes when the writer last looked
  // The reader's.
  alignas(kCacheLineBytes) u64 read;

  u8* data() { return reinterpret_cast<u8*>(this + 1); }
};

// `Platform` supplies the fences and cache maintenance: see plugin/platform_contract.h.
template <class Platform>
class RingWriter {
 public:
  explicit RingWriter(RingHeader& ring) : ring_(ring) {}

  template <class Record>
  void write(const RecordHead& head, const Record& record) {
    constexpr u32 kLargest = maxEncodedSize<Record>();
    if (ring_.room >= kLargest && ring_.capacity - ring_.position > kLargest) {
      commit(encodeRecord(ring_.data() + ring_.position, head, record));
    } else {
      u8 bytes[kLargest];
      writeSlowly(bytes, encodeRecord(bytes, head, record));
    }
  }

 private:
  void commit(u64 size) {
    Platform::writeBack(ring_.data() + ring_.position, size);
    ring_.position += size;
    publish(size);
  }

  void publish(u64 size) {
    ring_.room -= size;
    Platform::storeRelease(&ring_.written, ring_.written + size);
  }

  [[gnu::noinline]] void writeSlowly(const u8* bytes, u32 size) {
    while ((ring_.room = ring_.capacity - (ring_.written - Platform::loadAcquire(&ring_.read))) < size) {
      if (ring_.onFull == OnFull::Drop) {
        Platform::storeRelease(&ring_.dropped, ring_.dropped + 1);
        return;
      }
      Platform::waitForReader();
    }
    for (u32 i = 0; i < size; ++i) {
      ring_.data()[ring_.position] = bytes[i];
      Platform::writeBack(ring_.data() + ring_.position, 1);
      if (++ring_.position == ring_.capacity) ring_.position = 0;
    }
    publish(size);
  }

  RingHeader& ring_;
};

}  // namespace npusan
