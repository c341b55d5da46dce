// Copies that keep the order of their bytes, and the scalar unit's own trips to GM. Tags 32 to 55.
#pragma once

#include "recorder/chip/registers.h"

namespace npusan {

// On its way to L1 each 32-byte block can be made from a few bytes, or cut down to a few.
struct ChannelPadding {
  u8 mode;  // numbered as pad_t
  u32 pattern;
  NPUSAN_FIELDS(mode, pattern)

  constexpr bool grows() const { return 1 <= mode && mode <= 5; }
  constexpr bool shrinks() const { return 6 <= mode && mode <= 8; }
  constexpr u32 dataBytes() const {
    return grows() ? 1U << (mode - 1U) : shrinks() ? 4U << (mode - 6U) : kBlockBytes;
  }
};

// Lengths and gaps count 32-byte blocks, except that the length counts bytes in byte mode.
struct BurstCopy {
  Address dst;
  Address src;
  u16 bursts;
  u16 length;
  u16 srcGap;
  u16 dstGap;
  AtomicMode atomic;
  ChannelPadding padding;
  bool byteMode;
  Owner dstOwner;
  NPUSAN_RECORD(32, "burst_copy", dst, src, bursts, length, srcGap, dstGap, atomic, padding, byteMode,
                dstOwner)
};
NPUSAN_RECORD_LIKE(BurstCopy, UbToUb, 33, "ub_to_ub");
NPUSAN_RECORD_LIKE(BurstCopy, L1ToUb, 34, "l1_to_ub");
NPUSAN_RECORD_LIKE(BurstCopy, UbToL1, 35, "ub_to_l1");

// Lengths and pitches count 32-byte blocks.
struct BurstCopyV2 {
  Address dst;
  Address src;
  u32 bursts;
  u32 length;
  u64 srcPitch;
  u32 dstPitch;
  ChannelPadding padding;
  NPUSAN_RECORD(36, "burst_copy_v2", dst, src, bursts, length, srcPitch, dstPitch, padding)
};

// Elements put either side of a burst on its way in. The rest of its last block is filled too.
struct BurstPadding {
  u8 left;
  u8 right;
  bool constant;  // or else the burst's first element is repeated
  u32 pattern;
  NPUSAN_FIELDS(left, right, constant, pattern)
};

// The length counts bytes. A gap counts bytes in GM and 32-byte blocks in UB.
struct MovAlign {
  Address dst;
  Address src;
  Type type;
  u16 bursts;
  u32 length;
  u32 srcGap;
  u32 dstGap;
  BurstPadding padding;
  AtomicMode atomic;
  NPUSAN_RECORD(37, "mov_align", dst, src, type, bursts, length, srcGap, dstGap, padding, atomic)
};

// Pitches count bytes.
struct CopyLoop {
  u32 count;
  u64 gmPitch;
  u32 chipPitch;
  NPUSAN_FIELDS(count, gmPitch, chipPitch)
};

struct MovAlignV2 {
  Address dst;
  Address src;
  Type type;
  u32 length;
  CopyLoop bursts;
  CopyLoop inner;
  CopyLoop outer;
  BurstPadding padding;
  AtomicMode atomic;
  NPUSAN_RECORD(38, "mov_align_v2", dst, src, type, length, bursts, inner, outer, padding, atomic)

  // The bursts lie end to end on the chip, and only the last is filled up.
  constexpr bool compact() const { return bursts.chipPitch == length; }
};

// Everything counts elements.
struct NdDimension {
  u32 size;
  u64 gmPitch;
  u32 ubPitch;
  u8 leftPad;
  u8 rightPad;
  NPUSAN_FIELDS(size, gmPitch, ubPitch, leftPad, rightPad)

  constexpr u64 paddedSize() const { return size == 0 ? 0 : u64{leftPad} + size + rightPad; }
};

struct NdDma {
  static constexpr u32 kRank = 5;
  Address dst;
  Address src;
  Type type;
  NdDimension dimensions[kRank];  // innermost first
  bool constantPad;               // or else the nearest element is repeated
  u32 pattern;
  NPUSAN_RECORD(39, "nd_dma", dst, src, type, dimensions, constantPad, pattern)
};

// The length and the destination's gap count 64 bytes on the 910B and 32 on the 950. The source's
// gap counts 32. Entries of the table are 32 bits wide.
struct BiasTable {
  Address dst;
  Address src;
  Type type;
  bool convert;
  u16 bursts;
  u16 length;
  u16 srcGap;
  u16 dstGap;
  NPUSAN_RECORD(40, "bias_table", dst, src, type, convert, bursts, length, srcGap, dstGap)

  constexpr bool widens() const { return bitsOf(type) == 16; }
};
NPUSAN_RECORD_LIKE(BiasTable, BiasTableV2, 41, "bias_table_v2");

// The length and the destination's pitch count 128 bytes on the 910B and 64 on the 950. The source's
// pitch counts 32.
struct FixpipeBuffer {
  Address dst;
  Address src;
  u8 table;  // 0 holds quantisation factors and 1 ReLU slopes
  u16 bursts;
  u16 length;
  u16 srcPitch;
  u16 dstPitch;
  NPUSAN_RECORD(42, "fixpipe_buffer", dst, src, table, bursts, length, srcPitch, dstPitch)
};

NPUSAN_ENUM(ScalarAtomicOp, Add, Sub, Max, Min, Exchange, CompareAndSwap, Increment, Decrement, And, Or, Xor)

struct ScalarAtomic {
  ScalarAtomicOp op;
  Address address;
  Type type;
  u64 value;
  u64 expected;  // by CompareAndSwap
  NPUSAN_RECORD(43, "scalar_atomic", op, address, type, value, expected)
};

// Brings a line into the data cache. No value reaches the program, so it has no footprint.
struct Preload {
  Address address;
  NPUSAN_RECORD(44, "dc_preload", address)
};

using CopyRecords = TypeList<BurstCopy, UbToUb, L1ToUb, UbToL1, BurstCopyV2, MovAlign, MovAlignV2, NdDma,
                             BiasTable, BiasTableV2, FixpipeBuffer, ScalarAtomic, Preload>;

}  // namespace npusan
