// Conversions of SIMT code to and from real types, in any mode of rounding.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "emulator/execute/moves/numbers.h"
#include "plugin/abi/threads.h"

namespace npusan::model {
namespace {

// These are numbered as in toolkit/include/npusan_simt/conversions.h.
enum class ThreadRounding : u8 { ToEven, Away, Down, Up, ToZero, ToOdd };
struct ThreadReal {
  Type type;
  u32 overflow;  // infinity, or in E4M3 NaN
  u32 nan;
};
constexpr std::array<ThreadReal, 6> kThreadReals = {{{Type::F32, 0x7F800000, 0x7FFFFFFF},
                                                     {Type::F16, 0x7C00, 0x7FFF},
                                                     {Type::BF16, 0x7F80, 0x7FFF},
                                                     {Type::F8E4M3, 0x7F, 0x7F},
                                                     {Type::F8E5M2, 0x7C, 0x7F},
                                                     {Type::HiF8, 0x6F, 0x80}}};

// The code of the finite magnitude that has so many below it.
u32 codeOfRank(const ThreadReal& real, u32 rank) {
  static const std::vector<u32> kHiFloat8 = [] {
    std::vector<u32> codes(0x80);
    std::iota(codes.begin(), codes.end(), 0);
    std::ranges::sort(codes, {}, [](u32 code) { return valueOf(Type::HiF8, code); });
    return codes;
  }();
  return real.type == Type::HiF8 ? kHiFloat8[rank] : rank;
}

u32 finiteCodesOf(const ThreadReal& real) { return real.type == Type::HiF8 ? 0x7F : real.overflow; }

struct RealNeighbour {
  u32 bits;
  long double value;
};

// On either side of a magnitude. Overflow lies one step above the largest finite value.
std::pair<RealNeighbour, RealNeighbour> neighboursIn(const ThreadReal& real, long double magnitude) {
  const auto at = [&real](u32 rank) {
    return RealNeighbour{codeOfRank(real, rank), valueOf(real.type, codeOfRank(real, rank))};
  };
  u32 low = 0;
  for (u32 high = finiteCodesOf(real); high - low > 1;) {
    const u32 middle = low + (high - low) / 2;
    (at(middle).value <= magnitude ? low : high) = middle;
  }
  if (low + 1 < finiteCodesOf(real)) return {at(low), at(low + 1)};
  return {at(low), {real.overflow, 2 * at(low).value - at(low - 1).value}};
}

u32 roundedMagnitude(const ThreadReal& real, long double magnitude, bool negative, ThreadRounding rounding) {
  if (std::isinf(magnitude)) return real.overflow;
  const auto [below, above] = neighboursIn(real, magnitude);
  if (below.value == magnitude) return below.bits;
  const long double excess = (magnitude - below.value) - (above.value - magnitude);
  bool up = false;
  switch (rounding) {
    case ThreadRounding::ToEven: up = excess > 0 || (excess == 0 && (below.bits & 1U) != 0); break;
    case ThreadRounding::Away: up = excess >= 0; break;
    case ThreadRounding::Down: up = negative; break;
    case ThreadRounding::Up: up = !negative; break;
    case ThreadRounding::ToOdd: up = (below.bits & 1U) == 0; break;
    case ThreadRounding::ToZero: break;
  }
  return up ? above.bits : below.bits;
}

}  // namespace
}  // namespace npusan::model

using namespace npusan;
using namespace npusan::model;

u32 __npusan_real_to_bits(long double value, u32 type, u32 rounding, u32 saturates) {
  const ThreadReal& real = kThreadReals.at(type);
  if (std::isnan(value)) return saturates != 0 ? 0 : real.nan;
  const bool negative = std::signbit(value);
  u32 bits = roundedMagnitude(real, std::fabs(value), negative, static_cast<ThreadRounding>(rounding));
  if (saturates != 0 && bits == real.overflow) bits = codeOfRank(real, finiteCodesOf(real) - 1);
  // HiFloat8 has one zero, and NaN in place of the other.
  return negative && (bits != 0 || real.type != Type::HiF8) ? bits | 1U << (bitsOf(real.type) - 1) : bits;
}

float __npusan_bits_to_real(u32 bits, u32 type) { return valueOf(kThreadReals.at(type).type, bits); }
