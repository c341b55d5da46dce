// The number formats of the cube, as packed bits.
#pragma once

#include <span>

#include "emulator/numbers/elements.h"

namespace npusan::model {

constexpr bool isInteger(Type type) {
  return type == Type::S4 || type == Type::S8 || type == Type::U8 || type == Type::S32 || type == Type::U32;
}

// Elements are at most 32 bits wide. Of two that share a byte, the first has the low bits.
inline u32 elementAt(const u8* bytes, u64 index, u32 width) {
  if (width == 4) return bytes[index / 2] >> 4 * (index % 2) & 0xFU;
  if (width == 8) return bytes[index];
  return width == 16 ? loadElement<u16>(bytes + 2 * index) : loadElement<u32>(bytes + 4 * index);
}

inline void setElement(u8* bytes, u64 index, u32 width, u32 element) {
  if (width == 4) {
    const u32 shift = 4 * (index % 2);
    bytes[index / 2] = (bytes[index / 2] & ~(0xFU << shift)) | (element & 0xFU) << shift;
  } else if (width == 8) {
    bytes[index] = element;
  } else if (width == 16) {
    storeElement<u16>(bytes + 2 * index, element);
  } else {
    storeElement(bytes + 4 * index, element);
  }
}

// For floating-point types.
float valueOf(Type type, u32 element);
// Rounds to nearest. The 8-bit formats saturate.
u32 elementOf(Type type, float value);

// Reads as many elements as `values` holds. Integers are sign-extended, so that their sums wrap.
void unpack(Type type, const u8* bytes, std::span<float> values);
void unpack(Type type, const u8* bytes, std::span<u32> values);

}  // namespace npusan::model
