#include "emulator/execute/moves/numbers.h"

#include <algorithm>
#include <cmath>

#include "emulator/execute/moves/small_floats.h"
#include "emulator/numbers/numbers.h"
#include "recorder/chip/registers.h"

namespace npusan::model {
namespace {

float miniFloat(u32 magnitude, u32 mantissaBits, int bias) {
  const u32 exponent = magnitude >> mantissaBits;
  const u32 mantissa = bits(magnitude, mantissaBits - 1, 0) | (exponent > 0 ? 1U << mantissaBits : 0);
  return std::ldexp(static_cast<float>(mantissa),
                    static_cast<int>(std::max(exponent, 1U) - mantissaBits) - bias);
}

// A prefix gives the width of the exponent, which is a sign and a magnitude whose top bit is implied.
float hiFloat8(u32 magnitude) {
  if (magnitude < 8) return magnitude == 0 ? 0 : std::ldexp(1.0F, static_cast<int>(magnitude) - 23);
  if (magnitude == 0x6F) return INFINITY;
  const u32 exponentBits = magnitude >= 0x20 ? 1 + (magnitude >> 5U) : magnitude >> 4U;
  const u32 mantissaBits = std::min(3U, 5 - exponentBits);
  int exponent = 0;
  if (exponentBits > 0) {
    const u32 field = bits(magnitude, mantissaBits + exponentBits - 1, mantissaBits);
    const u32 top = 1U << (exponentBits - 1);
    exponent = (field & top) != 0 ? -static_cast<int>(field) : static_cast<int>(field | top);
  }
  const u32 mantissa = bits(magnitude, mantissaBits - 1, 0) | 1U << mantissaBits;
  return std::ldexp(static_cast<float>(mantissa), exponent - static_cast<int>(mantissaBits));
}

float smallFloat(Type type, u32 element) {
  const u32 sign = 1U << (bitsOf(type) - 1);
  const u32 magnitude = element & (sign - 1);
  float value = 0;
  switch (type) {
    case Type::F4E2M1: value = miniFloat(magnitude, 1, 1); break;
    case Type::F4E1M2: value = miniFloat(magnitude, 2, 1); break;
    case Type::F8E4M3: value = magnitude == 0x7F ? NAN : miniFloat(magnitude, 3, 7); break;
    case Type::F8E5M2:
      value = magnitude > 0x7C ? NAN : magnitude == 0x7C ? INFINITY : miniFloat(magnitude, 2, 15);
      break;
    default: value = element == sign ? NAN : hiFloat8(magnitude);
  }
  return (element & sign) != 0 ? -value : value;
}

template <class T>
void unpackAs(const u8* bytes, std::span<u32> values) {
  for (size_t i = 0; i < values.size(); ++i)
    values[i] = static_cast<u32>(loadElement<T>(bytes + i * sizeof(T)));
}

const std::array<float, 256>& valuesOf(Type small) {
  static const auto kTables = [] {
    std::array<std::array<float, 256>, kEnumSize<Type>> tables{};
    for (u32 index = 0; index < tables.size(); ++index) {
      const auto type = static_cast<Type>(index);
      for (u32 element = 0; bitsOf(type) <= 8 && element < 1U << bitsOf(type); ++element)
        tables[index][element] = smallFloat(type, element);
    }
    return tables;
  }();
  return kTables[indexOf(small)];
}

}  // namespace

float valueOf(Type type, u32 element) {
  if (type == Type::F32) return std::bit_cast<float>(element);
  if (type == Type::F16) return std::bit_cast<Half>(static_cast<u16>(element));
  return type == Type::BF16 ? std::bit_cast<float>(element << 16U) : smallFloat(type, element);
}

u32 elementOf(Type type, float value) {
  if (type == Type::F32) return std::bit_cast<u32>(value);
  if (type == Type::F16) return std::bit_cast<u16>(static_cast<Half>(value));
  if (type == Type::BF16) return std::bit_cast<u16>(static_cast<BFloat16>(value));
  return smallFloatOf(type, value, {type == Type::HiF8 ? Rounding::NearestAway : Rounding::NearestEven});
}

void unpack(Type type, const u8* bytes, std::span<float> values) {
  if (isFloating(type)) return widen(type, bytes, values);
  const std::array<float, 256>& table = valuesOf(type);
  const u32 width = bitsOf(type);
  for (size_t i = 0; i < values.size(); ++i) values[i] = table[elementAt(bytes, i, width) & 0xFFU];
}

void unpack(Type type, const u8* bytes, std::span<u32> values) {
  if (type == Type::S8) return unpackAs<int8_t>(bytes, values);
  if (type == Type::U8) return unpackAs<u8>(bytes, values);
  if (type != Type::S4) return unpackAs<u32>(bytes, values);
  for (size_t i = 0; i < values.size(); ++i) values[i] = (elementAt(bytes, i, 4) ^ 8U) - 8;
}

}  // namespace npusan::model
