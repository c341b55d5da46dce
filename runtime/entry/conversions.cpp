// Code from Clang calls these to round to bfloat16. GCC 12's library lacks them, and g++ may do the linking.
#include <bit>
#include <cmath>

#include "recorder/base/reflection.h"

using namespace npusan;

namespace {

// Both 16-bit types are returned in the same register.
_Float16 nearestBfloat16(u32 bits) {
  constexpr u32 kQuiet = 0x400000;
  const bool isNan = std::isnan(std::bit_cast<float>(bits));
  const u32 rounded = isNan ? bits | kQuiet : bits + 0x7FFF + (bits >> 16U & 1U);
  return std::bit_cast<_Float16>(static_cast<u16>(rounded >> 16U));
}

}  // namespace

#pragma GCC visibility push(default)

extern "C" _Float16 __truncsfbf2(float value) { return nearestBfloat16(std::bit_cast<u32>(value)); }

// The step through float rounds to odd, so that it cannot make a tie.
extern "C" _Float16 __truncdfbf2(double value) {
  const auto narrow = static_cast<float>(value);
  const u32 towardZero = std::bit_cast<u32>(narrow) - (std::abs(narrow) > std::abs(value) ? 1 : 0);
  return nearestBfloat16(towardZero | (narrow != value ? 1 : 0));
}

#pragma GCC visibility pop
