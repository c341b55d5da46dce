// Vector instructions that compute on lanes. Tags 96 to 103.
#pragma once

#include "recorder/records/vector_operands.h"

namespace npusan {

// MulAdd is src0 * src1 + dst, and ScaleAdd is src0 * dst + src1. Dequantising multiplies by DEQSCALE.
NPUSAN_ENUM(ElementOp, Fill, Abs, Exp, Ln, Reciprocal, Sqrt, Rsqrt, Relu, Not, Add, Sub, Mul, Div, Max, Min,
            And, Or, Copy, Convert, RoundToIntegral, LeakyRelu, ShiftLeft, ShiftRight, ShiftRightRounding,
            AddRelu, SubRelu, MulAdd, ScaleAdd, ScaleAddRelu, Dequantise, AddDequantiseRelu)

NPUSAN_ENUM(Rounding, NearestEven, NearestAway, Down, Up, TowardZero, ToOdd)

// Lane i of the result depends on lane i of each source. `scalar` stands in for an absent src1.
struct Elementwise {
  ElementOp op;
  u8 repeats;
  VectorMask mask;
  VectorOperand dst;
  VectorOperand src0;
  VectorOperand src1;
  u64 scalar;
  Rounding rounding;
  bool saturate;
  NPUSAN_RECORD(96, "elementwise", op, repeats, mask, dst, src0, src1, scalar, rounding, saturate)

  constexpr u32 lanes() const { return lanesOf(dst.type, src0.type); }
  constexpr bool readsDst() const {
    return op == ElementOp::MulAdd || op == ElementOp::ScaleAdd || op == ElementOp::ScaleAddRelu;
  }
  // vcopy takes the count as the length of every repeat.
  constexpr bool countsPerRepeat() const { return op == ElementOp::Copy && mask.countMode; }
};

// Scales 16-bit integers down to bytes. The 16 lanes of a source block fill half a destination block.
struct Requantise {
  static constexpr u32 kLanesPerBlock = 16;
  static constexpr u32 kTableBytes = kLanesPerBlock * sizeof(u64);

  u8 repeats;
  VectorMask mask;
  VectorOperand dst;
  VectorOperand src;
  bool highHalf;
  bool usesTable;  // of one scale for each lane of a block
  u64 deqScale;
  NPUSAN_RECORD(97, "requantise", repeats, mask, dst, src, highHalf, usesTable, deqScale)

  constexpr u64 table() const { return bits(deqScale, 13, 0) * kBlockBytes; }
};

NPUSAN_ENUM(Condition, Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual)

// One bit for each lane, densely in UB, or of the last repeat in CMPMASK.
struct Compare {
  Condition condition;
  u8 repeats;
  VectorMask mask;
  bool toCmpMask;
  u64 dst;
  VectorOperand src0;
  VectorOperand src1;
  u64 scalar;
  NPUSAN_RECORD(98, "compare", condition, repeats, mask, toCmpMask, dst, src0, src1, scalar)
};

// What CMPMASK holds: the selector bits of every repeat, the value that a 0 bit selects, or the
// address of the selector bits.
NPUSAN_ENUM(SelectMode, Bits, Scalar, Address, Reserved)

// A 1 bit takes src0. Selector bits in UB are dense, and go ahead as operand data.
struct Select {
  SelectMode mode;
  u8 repeats;
  VectorMask mask;
  VectorOperand dst;
  VectorOperand src0;
  VectorOperand src1;
  u64 selectors;
  NPUSAN_RECORD(99, "select", mode, repeats, mask, dst, src0, src1, selectors)
};

struct MoveCmpMask {
  bool toUb;
  u64 offset;
  NPUSAN_RECORD(100, "move_cmpmask", toUb, offset)
};

NPUSAN_ENUM(ReduceOp, Sum, Max, Min)
// The lanes that make one result.
NPUSAN_ENUM(ReduceGroup, Repeat, Block, Pair)
// The first four are numbered as Order_t. A sum in the accumulator writes no memory.
NPUSAN_ENUM(ReduceOutput, ValueIndex, IndexValue, Value, Index, Accumulator)

// A group with no enabled lane leaves its result's slot alone.
struct Reduce {
  ReduceOp op;
  ReduceGroup group;
  ReduceOutput output;
  u8 repeats;
  VectorMask mask;
  u64 dst;
  u16 dstStride;  // counts all the results of one repeat
  VectorOperand src;
  NPUSAN_RECORD(101, "reduce", op, group, output, repeats, mask, dst, dstStride, src)

  constexpr u32 lanesPerGroup() const {
    if (group == ReduceGroup::Pair) return 2;
    return lanesOf(src.type) / (group == ReduceGroup::Block ? kBlocksPerRepeat : 1);
  }
  constexpr u32 resultBytes() const {
    if (output == ReduceOutput::Index) return sizeof(u32);
    return bytesOf(src.type) *
           (output == ReduceOutput::ValueIndex || output == ReduceOutput::IndexValue ? 2 : 1);
  }
};

}  // namespace npusan
