// The C library's expf, bit for bit. That is within 2^-33 of the truth before it rounds, so any result as
// good rounds to the same float, unless it is nearly half-way between two. Those few lanes call the library.
#if defined(NPUSAN_EXP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NPUSAN_EXP_INL
#undef NPUSAN_EXP_INL
#else
#define NPUSAN_EXP_INL
#endif

#include <hwy/highway.h>

#include <cmath>
#include <numbers>

#include "emulator/numbers/elements.h"
#include "emulator/numbers/floats_inl.h"

HWY_BEFORE_NAMESPACE();
namespace npusan::model::HWY_NAMESPACE {

using DoubleTag = hn::ScalableTag<double>;
using Doubles = hn::Vec<DoubleTag>;

// Within 2^-36, for results in the range of floats.
HWY_INLINE Doubles preciseExp(Doubles x) {
  const DoubleTag tag;
  const hn::RebindToUnsigned<DoubleTag> bitsTag;
  const auto all = [tag](double value) { return hn::Set(tag, value); };
  // Adding this leaves the nearest integer in the low bits.
  const Doubles shift = all(0x1.8p52);
  const Doubles shifted = hn::MulAdd(x, all(std::numbers::log2e), shift);
  const Doubles r = hn::NegMulAdd(hn::Sub(shifted, shift), all(std::numbers::ln2), x);
  const Doubles square = hn::Mul(r, r);
  // Taylor's series, two terms at a time.
  const auto terms = [&](double factorial, double n) {
    return hn::MulAdd(r, all(1 / (factorial * (n + 1))), all(1 / factorial));
  };
  Doubles sum = hn::MulAdd(terms(40320, 8), square, terms(720, 6));
  sum = hn::MulAdd(sum, square, terms(24, 4));
  sum = hn::MulAdd(sum, square, terms(2, 2));
  sum = hn::MulAdd(sum, square, terms(1, 0));
  return hn::BitCast(tag,
                     hn::Add(hn::BitCast(bitsTag, sum), hn::ShiftLeft<52>(hn::BitCast(bitsTag, shifted))));
}

// A float drops the low 29 bits of a double.
HWY_INLINE auto nearlyHalfWay(Doubles value) {
  constexpr u64 kMargin = u64{1} << 20U;
  constexpr u64 kHalf = u64{1} << 28U;
  const hn::RebindToUnsigned<DoubleTag> tag;
  const auto distance = hn::Add(hn::BitCast(tag, value), hn::Set(tag, kHalf + kMargin));
  return hn::RebindMask(DoubleTag(),
                        hn::Eq(hn::And(distance, hn::Set(tag, 2 * kHalf - 2 * kMargin)), hn::Zero(tag)));
}

// The count is a multiple of kFloats.
inline void exponentiate(const u8* floats, size_t count, u8* results) {
  constexpr size_t kDoubles = hn::MaxLanes(DoubleTag());
  constexpr double kLargestNormal = 87;
  constexpr double kGivesZero = -104;
  const DoubleTag tag;
  const hn::Rebind<float, DoubleTag> narrowTag;
  for (size_t at = 0; at < count * sizeof(float); at += kDoubles * sizeof(float)) {
    const Doubles x = hn::PromoteTo(tag, loadVector(floats + at, narrowTag));
    const Doubles y = preciseExp(x);
    const auto vanishes = hn::Lt(x, hn::Set(tag, kGivesZero));
    const auto sure = hn::AndNot(nearlyHalfWay(y), hn::Lt(hn::Abs(x), hn::Set(tag, kLargestNormal)));
    if (hn::AllTrue(tag, hn::Or(sure, vanishes))) [[likely]] {
      storeVector(results + at, hn::DemoteTo(narrowTag, hn::IfThenZeroElse(vanishes, y)));
      continue;
    }
    for (size_t lane = at; lane < at + kDoubles * sizeof(float); lane += sizeof(float))
      storeElement(results + lane, std::exp(loadElement<float>(floats + lane)));
  }
}

}  // namespace npusan::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
