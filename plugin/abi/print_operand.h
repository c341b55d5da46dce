// How a kernel's printf hands over an operand.
#pragma once

#include "recorder/base/reflection.h"

namespace npusan {

struct PrintOperand {
  enum class Sort : u32 { Integer, Real, Pointer };
  Sort sort;
  u32 detail;  // an integer's bits, or a pointer's Space
  u64 value;   // zero-extended, or the bits of a double
};

}  // namespace npusan
