// Operands that only data movement has.
#pragma once

#include "plugin/abi/context.h"

namespace npusan::decode {

// These take any pointer. If the element type matters, the intrinsic's name gives it.
struct AnyDst : Dst {
  static constexpr const char* kSpelling = "@0 void*";
  using Dst::Dst;
};
struct AnySrc : Src {
  static constexpr const char* kSpelling = "@1 const void*";
  using Src::Src;
};

// For buffers that no pointer can name.
struct DstOffset : Dst {
  static constexpr const char* kSpelling = "uint64_t";
  using Dst::Dst;
};

NPUSAN_OPERAND(PadMode, "pad_t");
NPUSAN_OPERAND(ByteMode, "bm_t");
NPUSAN_OPERAND(Direction, "addr_cal_mode_t");
NPUSAN_OPERAND(ConvReluMode, "ConvRelu_t");

// Keeps a value that is out of range from passing for one that is not.
constexpr u8 saturatedByte(u64 value) { return value < 0xFF ? value : 0xFF; }

// Any number past the last enumerator becomes that one.
template <class Enum>
constexpr Enum enumeratorAt(u64 index) {
  return static_cast<Enum>(index < kEnumSize<Enum> ? index : kEnumSize<Enum> - 1);
}

constexpr u32 patternOf(u64 value, u32 width) {
  if (width >= 32) return bits(value, 31, 0);
  return width == 16 ? bits(value, 15, 0) * 0x10001 : bits(value, 7, 0) * 0x1010101;
}

}  // namespace npusan::decode
