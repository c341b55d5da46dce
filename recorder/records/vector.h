// Records of the vector unit. Tags 96 to 127.
#pragma once

#include "recorder/registers.h"

namespace npusan {

constexpr u32 kRepeatBytes = 256;

// Lane i of repeat r lies in block `r * repeatStride + (i * size / 32) * blockStride`.
struct VectorOperand {
  u64 offset;
  Type type;  // Void if the instruction has no such operand
  u16 blockStride;
  u16 repeatStride;
  NPUSAN_FIELDS(offset, type, blockStride, repeatStride)
};

// In normal mode bit i enables lane i of every repeat. In count mode `low` is the number of
// elements and the repeat count is ignored. Signed, so that all ones are stored in one byte.
struct VectorMask {
  bool countMode;
  i64 low;
  i64 high;
  NPUSAN_FIELDS(countMode, low, high)
};

NPUSAN_ENUM(ElementOp, Fill, Abs, Exp, Ln, Reciprocal, Sqrt, Rsqrt, Relu, Not, Add, Sub, Mul, Div, Max, Min,
            And, Or)

// Lane i of the result depends on lane i of each source. `scalar` stands in for an absent src1.
struct Elementwise {
  ElementOp op;
  u8 repeats;
  VectorMask mask;
  VectorOperand dst;
  VectorOperand src0;
  VectorOperand src1;
  u64 scalar;
  NPUSAN_RECORD(96, "elementwise", op, repeats, mask, dst, src0, src1, scalar)
};

using VectorRecords = TypeList<Elementwise>;

}  // namespace npusan
