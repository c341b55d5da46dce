// How vector instructions name their lanes.
#pragma once

#include "recorder/chip/chips.h"
#include "recorder/chip/registers.h"

namespace npusan {

constexpr u32 kRepeatBytes = 256;
constexpr u32 kBlocksPerRepeat = kRepeatBytes / kBlockBytes;
constexpr u32 kMaxLanes = 128;
// A count can ask for millions of repeats. After this many, an operand that moves at all has left UB.
constexpr u32 kRepeatsWithinUb = largestBufferSize(Space::UB) / kBlockBytes;

// The widest operand fills a repeat.
constexpr u32 lanesOf(Type type, Type other = Type::Void) {
  const u32 widest = bytesOf(type) > bytesOf(other) ? bytesOf(type) : bytesOf(other);
  return widest == 1 ? kMaxLanes : kRepeatBytes / widest;
}

// Lane i of repeat r lies in block `r * repeatStride + (i * size / 32) * blockStride`.
struct VectorOperand {
  u64 offset;
  Type type;  // Void if the instruction has no such operand
  u16 blockStride;
  u16 repeatStride;
  NPUSAN_FIELDS(offset, type, blockStride, repeatStride)

  constexpr bool present() const { return type != Type::Void; }
};

// In normal mode bit i enables lane i of every repeat. In count mode `low` is the number of
// elements and the repeat count is ignored. Signed, so that all ones are stored in one byte.
struct VectorMask {
  bool countMode;
  i64 low;
  i64 high;
  NPUSAN_FIELDS(countMode, low, high)

  static constexpr VectorMask full() { return {false, -1, -1}; }

  constexpr u32 count() const { return static_cast<u32>(low); }

  // These two number the lanes of all repeats in one row.
  constexpr u32 elements(u32 repeats, u32 lanes) const {
    if (!countMode) return repeats * lanes;
    return count() < kRepeatsWithinUb * lanes ? count() : kRepeatsWithinUb * lanes;
  }
  constexpr bool enables(u32 element, u32 lanes) const {
    return countMode || bit(static_cast<u64>(element % lanes < 64 ? low : high), element % lanes % 64);
  }
};

}  // namespace npusan
