// The cube's multiply, and the ways into and out of L0C. Tags 84 to 95.
//
// L0C holds lines of 16 elements, and 16 lines make one of its fractals.
#pragma once

#include "recorder/chip/registers.h"
#include "recorder/records/sync.h"

namespace npusan {

constexpr u32 kLineElements = 16;

// What the product is added to.
NPUSAN_ENUM(Addend, Zero, Result, Bias)

// Sparse: B has half of its rows, and the indices loaded with it say which.
// Scaled: every 32 elements along k share a scale from the MX buffers.
NPUSAN_ENUM(MadKind, Dense, Sparse, Scaled)

// Float inputs are first rounded to the chip's shorter HF32 format.
NPUSAN_ENUM(Hf32, Off, TiesToEven, TiesAway)

// C (m by n) = addend + A (m by k) * B (k by n).
struct Mad {
  static constexpr u32 kMaxExtent = 4095;
  MadKind kind;
  Address c;
  Address a;
  Address b;
  Address bias;
  Type cType;
  Type aType;
  Type bType;
  u16 m;
  u16 k;
  u16 n;
  Addend addend;
  UnitFlag unitFlag;
  bool evenGroups;  // each row of A's fractals is padded to an even number
  bool vectorA;     // A is k elements end to end
  Hf32 hf32 = Hf32::Off;
  NPUSAN_RECORD(84, "mad", kind, c, a, b, bias, cType, aType, bType, m, k, n, addend, unitFlag, evenGroups,
                vectorA, hf32)
};

// PerColumn factors come from a table.
NPUSAN_ENUM(Scaling, None, Uniform, PerColumn)
NPUSAN_ENUM(Activation, None, Relu, LeakyRelu, LeakyReluPerColumn, Reserved)

// What happens to each element on its way out of L0C.
struct Conversion {
  u8 mode;  // numbered as QuantMode_t or ConvRelu_t
  Type from;
  Type to;  // Void if the chip has no such mode. The factor says whether S8 is really signed.
  Scaling scaling;
  bool halfFactors;  // or else they have 64 bits
  u64 factor;        // or the offset of the table
  Activation activation;
  u32 slope;  // a float, or the offset of a table of them
  NPUSAN_FIELDS(mode, from, to, scaling, halfFactors, factor, activation, slope)

  constexpr u32 factorBytes() const { return halfFactors ? 2 : 8; }
};

// NZ keeps the column groups apart. ND is row-major and DN column-major.
NPUSAN_ENUM(ResultLayout, NZ, ND, DN)

// On the 950 the two vector cores can each get half of the result.
NPUSAN_ENUM(Sharing, Whole, HalfTheRows, HalfTheColumns, Reserved)

// Source pitches count 64-byte lines. Destination pitches count elements, except that the 910B's
// counts 32-byte blocks in the NZ layout.
struct Fixpipe {
  Address dst;
  Address src;
  u16 rows;
  u16 columns;
  u16 matrices;
  u16 srcRowPitch;
  u16 srcGroupPitch;
  u32 srcMatrixPitch;
  u32 dstPitch;
  u32 dstMatrixPitch;
  ResultLayout layout;
  bool splitGroups;  // into groups of 8 floats
  Conversion conversion;
  UnitFlag unitFlag;
  AtomicMode atomic;
  Sharing sharing;
  Owner dstOwner;
  bool postProcessed;  // by stages that no public source describes
  Conversion post{};   // a second stage, unless it gives Void
  NPUSAN_RECORD(85, "fixpipe", dst, src, rows, columns, matrices, srcRowPitch, srcGroupPitch, srcMatrixPitch,
                dstPitch, dstMatrixPitch, layout, splitGroups, conversion, unitFlag, atomic, sharing,
                dstOwner, postProcessed, post)

  constexpr bool hasSecondStage() const { return post.to != Type::Void; }
  constexpr Type resultType() const { return hasSecondStage() ? post.to : conversion.to; }
};
NPUSAN_RECORD_LIKE(Fixpipe, FixpipeV2Gm, 86, "fixpipe_v2_gm");
NPUSAN_RECORD_LIKE(Fixpipe, FixpipeV2L1, 87, "fixpipe_v2_l1");
NPUSAN_RECORD_LIKE(Fixpipe, FixpipeV2Ub, 88, "fixpipe_v2_ub");

// What a length counts: lines, fractals, or fractals whose lines are split in two.
NPUSAN_ENUM(BurstShape, Vector, Matrix, Depthwise)

// Where a line of 8-bit results goes.
NPUSAN_ENUM(ByteStore, FirstHalf, SecondHalf, Packed, Reserved)

// A gap counts fractals in L0C, and 32-byte blocks on the other side. A table of factors is in UB,
// and has one line of them for each burst.
struct ConvReluCopy {
  Address dst;
  Address src;
  BurstShape shape;
  u16 bursts;
  u16 length;
  u16 srcGap;
  u16 dstGap;
  Conversion conversion;
  ByteStore byteStore;
  NPUSAN_RECORD(89, "conv_relu_copy", dst, src, shape, bursts, length, srcGap, dstGap, conversion, byteStore)

  constexpr u32 linesPerBurst() const {
    return shape == BurstShape::Vector ? length : length * kLineElements;
  }
};
NPUSAN_RECORD_LIKE(ConvReluCopy, UbToL0c, 90, "ub_to_l0c");
NPUSAN_RECORD_LIKE(ConvReluCopy, L1ToL0c, 91, "l1_to_l0c");

// Each source line fills a fractal. The source's gap counts 32-byte blocks, and the other fractals.
struct LineBroadcast {
  Address dst;
  Address src;
  Type dstType;
  Type srcType;
  u8 bursts;
  u8 length;
  u8 srcGap;
  u8 dstGap;
  bool oneLine;  // serves a whole burst
  NPUSAN_RECORD(92, "broadcast", dst, src, dstType, srcType, bursts, length, srcGap, dstGap, oneLine)
};

using CubeRecords = TypeList<Mad, Fixpipe, FixpipeV2Gm, FixpipeV2L1, FixpipeV2Ub, ConvReluCopy, UbToL0c,
                             L1ToL0c, LineBroadcast>;

}  // namespace npusan
