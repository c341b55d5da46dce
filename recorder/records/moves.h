// Records of data movement and of the cube. Tags 32 to 95.
#pragma once

#include "recorder/registers.h"

namespace npusan {

// Lengths and gaps count 32-byte blocks. A gap runs from the end of one burst to the start of the next.
struct BurstCopy {
  Address dst;
  Address src;
  u16 bursts;
  u16 length;
  u16 srcGap;
  u16 dstGap;
  AtomicMode atomic;
  NPUSAN_RECORD(32, "burst_copy", dst, src, bursts, length, srcGap, dstGap, atomic)
};

using MoveRecords = TypeList<BurstCopy>;

}  // namespace npusan
