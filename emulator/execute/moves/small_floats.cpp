#include "emulator/execute/moves/small_floats.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "emulator/execute/moves/numbers.h"

namespace npusan::model {
namespace {

struct Rung {
  float value;
  u32 element;
};

// The finite values of a format from 0 upwards. The last rung is where the next would be, and has the element
// that an overflow gives.
std::vector<Rung> rungsOf(Type type, u32 overflow) {
  std::vector<Rung> rungs;
  for (u32 element = 0; element < 1U << (bitsOf(type) - 1); ++element) {
    if (const float value = valueOf(type, element); std::isfinite(value)) rungs.push_back({value, element});
  }
  std::ranges::sort(rungs, {}, &Rung::value);
  const float largest = rungs.back().value;
  // HiFloat8 has one bit of mantissa there, and gives the odd element to infinity.
  rungs.push_back({type == Type::HiF8 ? largest * 1.5F : 2 * largest - rungs.end()[-2].value, overflow});
  return rungs;
}

const std::vector<Rung>& ladderFor(Type type) {
  static const std::array kLadders = {rungsOf(Type::F8E4M3, 0x7F), rungsOf(Type::F8E5M2, 0x7C),
                                      rungsOf(Type::HiF8, 0x6F), rungsOf(Type::F4E2M1, 7),
                                      rungsOf(Type::F4E1M2, 7)};
  return kLadders[indexOf(type) - indexOf(Type::F8E4M3)];
}

// Away from 1, where HiFloat8 has little mantissa, the value's own last bits are the threshold.
bool hybridRoundsUp(float magnitude, double fraction, Type from) {
  if (std::abs(std::ilogb(magnitude)) < 4) return fraction >= 0.5;
  const auto word = std::bit_cast<u32>(magnitude);
  if (from == Type::F32) return std::floor(std::ldexp(fraction, 14)) >= (word & 0x3FFFU);
  const u32 lastBit = elementOf(from, magnitude) & 1U;
  return std::floor(4 * fraction) >= 2 * lastBit + 1;
}

bool roundsUp(float value, const Rung& below, const Rung& above, const SmallFloatRules& rules) {
  const double fraction = (double{std::abs(value)} - below.value) / (double{above.value} - below.value);
  if (rules.hybridFrom != Type::Void) return hybridRoundsUp(std::abs(value), fraction, rules.hybridFrom);
  switch (rules.rounding) {
    case Rounding::NearestEven: return fraction > 0.5 || (fraction == 0.5 && below.element % 2 != 0);
    case Rounding::NearestAway: return fraction >= 0.5;
    case Rounding::Down: return value < 0;
    case Rounding::Up: return value > 0;
    case Rounding::TowardZero: return false;
    case Rounding::ToOdd: return below.element % 2 == 0;
  }
  return false;
}

}  // namespace

u32 smallFloatOf(Type type, float value, const SmallFloatRules& rules) {
  const u32 sign = 1U << (bitsOf(type) - 1);
  // HiFloat8's "negative zero" is its NaN.
  const bool hi = type == Type::HiF8;
  if (std::isnan(value))
    return bitsOf(type) == 4 || (rules.saturates && !rules.keepsNan) ? 0 : hi ? sign : 0x7F;
  const std::vector<Rung>& ladder = ladderFor(type);
  const float magnitude = std::min(std::abs(value), ladder.end()[rules.saturates ? -2 : -1].value);
  auto rung = std::ranges::lower_bound(ladder, magnitude, {}, &Rung::value);
  if (rung->value > magnitude && !roundsUp(value, rung[-1], *rung, rules)) --rung;
  return rung->element | (std::signbit(value) && (!hi || rung->element != 0) ? sign : 0);
}

}  // namespace npusan::model
