// All that the record functions need from the device they run on. A port defines these functions
// in a header and names it with -DNPUSAN_PLATFORM_HEADER. Freestanding C++17.
#pragma once

#include "recorder/base/reflection.h"

namespace npusan {

struct Platform {
  // Which of the launch's rings belongs to the calling core.
  static inline u32 coreId();

  // Reads a word of GM that the host writes, before any later access.
  static inline u64 loadAcquire(const u64* word);
  // Makes a word of GM visible to the host, after every earlier writeBack.
  static inline void storeRelease(u64* word, u64 value);
  // Sends bytes of GM from the data cache to where the host sees them.
  static inline void writeBack(const u8* bytes, u64 size);
  // Called in a loop while the ring is full.
  static inline void waitForReader();

  // Reads the calling core's UB, for footprints that depend on data. Out of range it gives 0.
  static inline u8 loadUb(u64 offset);
};

}  // namespace npusan

#include NPUSAN_PLATFORM_HEADER
