// Widening and narrowing. Most are plain loops, which the compiler vectorises for the target.
#if defined(NPUSAN_CONVERSIONS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef NPUSAN_CONVERSIONS_INL
#undef NPUSAN_CONVERSIONS_INL
#else
#define NPUSAN_CONVERSIONS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <limits>

#include "emulator/numbers/elements.h"
#include "emulator/numbers/floats_inl.h"
#include "emulator/numbers/numbers.h"

HWY_BEFORE_NAMESPACE();
namespace npusan::model::HWY_NAMESPACE {

template <class To, class From, class Convert>
void convertEach(const u8* __restrict from, size_t count, u8* __restrict to, Convert convert) {
  for (size_t i = 0; i < count; ++i)
    storeElement<To>(to + i * sizeof(To), convert(loadElement<From>(from + i * sizeof(From))));
}

// Without instructions for halves, Highway's stand-ins do not round or keep infinities.
constexpr size_t wholeVectorsOfHalves(size_t count) {
  return HWY_TARGET == HWY_EMU128 ? 0 : count / kFloats * kFloats;
}
using HalfTag = hn::Rebind<hwy::float16_t, FloatTag>;

// These two give the number of elements that they have done.
inline size_t widenHalves(const u8* halves, u8* floats, size_t count) {
  forEachVector(wholeVectorsOfHalves(count), [=](size_t i) {
    storeVector(floats + i * sizeof(float),
                hn::PromoteTo(FloatTag(), loadVector(halves + i * sizeof(Half), HalfTag())));
  });
  return wholeVectorsOfHalves(count);
}

inline size_t narrowToHalves(const u8* floats, size_t count, bool saturate, u8* halves) {
  const auto narrowEach = [=](auto limit) {
    forEachVector(wholeVectorsOfHalves(count), [=](size_t i) {
      storeVector(halves + i * sizeof(Half),
                  hn::DemoteTo(HalfTag(), limit(loadVector(floats + i * sizeof(float)))));
    });
    return wholeVectorsOfHalves(count);
  };
  if (!saturate) return narrowEach([](Floats x) { return x; });
  return narrowEach([](Floats x) {
    const FloatTag tag;
    return hn::IfThenZeroElse(hn::IsNaN(x),
                              hn::Clamp(x, hn::Set(tag, -kLargestHalf), hn::Set(tag, kLargestHalf)));
  });
}

template <class Number>
void widenTo(Type type, const u8* elements, u8* numbers, size_t count) {
  if (type == Type::F16 && std::is_same_v<Number, float>) {
    const size_t done = widenHalves(elements, numbers, count);
    if (done == count) return;
    elements += done * sizeof(Half), numbers += done * sizeof(float), count -= done;
  }
  if (type == Type::S4) {
    for (size_t i = 0; i < count; ++i) {
      const auto nibble = static_cast<int>(elements[i / 2] >> i % 2 * 4 & 0xFU);
      storeElement(numbers + i * sizeof(Number), static_cast<Number>(nibble < 8 ? nibble : nibble - 16));
    }
    return;
  }
  withElementType(type, [&]<class T>(T /*type*/) {
    convertEach<Number, T>(elements, count, numbers, [](T element) { return static_cast<Number>(+element); });
  });
}

template <class T, class Number>
T nearest(Number value) {
  const auto single = static_cast<float>(value);
  if constexpr (std::is_same_v<T, BFloat16>) {
    // The compiler's own conversion is a library call.
    const auto word = std::bit_cast<u32>(single);
    const u32 rounded = std::isnan(single) ? word | 0x400000U : word + 0x7FFFU + (word >> 16U & 1U);
    return std::bit_cast<BFloat16>(static_cast<u16>(rounded >> 16U));
  } else {
    return static_cast<T>(single);
  }
}

// Chooses between the two values of T on either side of `value`.
template <class T, class Number>
T rounded(Number value, Rounding rounding) {
  using Bits = std::conditional_t<sizeof(T) == sizeof(u16), u16, u32>;
  using Exact = std::conditional_t<std::is_integral_v<Number>, long double, double>;
  const auto magnitudeOf = [](Bits bits) -> Exact {
    // LLVM 19 cannot convert a bfloat16 to AArch64's long double.
    if constexpr (std::is_same_v<T, BFloat16>) return std::abs(std::bit_cast<float>(u32{bits} << 16U));
    return std::abs(static_cast<float>(std::bit_cast<T>(bits)));
  };
  const Exact magnitude = std::abs(static_cast<Exact>(value));
  const auto even = std::bit_cast<Bits>(nearest<T>(value));
  if (std::isnan(magnitude) || magnitudeOf(even) == magnitude) return std::bit_cast<T>(even);
  const Bits inner = magnitudeOf(even) < magnitude ? even : even - 1;
  const Bits outer = inner + 1;
  const bool tie = magnitude - magnitudeOf(inner) == magnitudeOf(outer) - magnitude;
  switch (rounding) {
    case Rounding::NearestEven: break;
    case Rounding::NearestAway: return std::bit_cast<T>(tie ? outer : even);
    case Rounding::Down: return std::bit_cast<T>(value < 0 ? outer : inner);
    case Rounding::Up: return std::bit_cast<T>(value < 0 ? inner : outer);
    case Rounding::TowardZero: return std::bit_cast<T>(inner);
    case Rounding::ToOdd: return std::bit_cast<T>(inner % 2 == 1 ? inner : outer);
  }
  return std::bit_cast<T>(even);
}

template <class T, class Number>
void narrowToFloating(const u8* numbers, size_t count, NumberFormat format, u8* elements) {
  const auto roundEach = [&](auto limit) {
    if (format.rounding == Rounding::NearestEven)
      return convertEach<T, Number>(numbers, count, elements, [=](Number x) { return nearest<T>(limit(x)); });
    convertEach<T, Number>(numbers, count, elements,
                           [=](Number x) { return rounded<T>(limit(x), format.rounding); });
  };
  if (!format.saturate || std::is_same_v<T, float>) return roundEach([](Number x) { return x; });
  roundEach([](Number number) {
    constexpr float kLargest = std::is_same_v<T, Half> ? kLargestHalf : 0x1.FEp127F;
    const auto value = static_cast<float>(number);
    return std::isnan(value) ? 0 : std::clamp(value, -kLargest, +kLargest);
  });
}

// Gives `visit` a function that rounds a number to a whole one, so that a loop has no choice left to make.
template <class Number, class Visitor>
void withRounding(Rounding rounding, Visitor visit) {
  if constexpr (std::is_integral_v<Number>) {
    visit([](Number x) { return x; });
  } else if (rounding == Rounding::NearestEven) {
    visit([](float x) { return std::nearbyint(x); });
  } else {
    visit([rounding](float x) { return roundToIntegral(x, rounding); });
  }
}

inline i64 asInteger(i64 whole) { return whole; }

inline i64 asInteger(float whole) {
  if (std::isnan(whole)) return 0;
  if (std::abs(whole) >= 0x1p63F) return whole > 0 ? INT64_MAX : INT64_MIN;
  return static_cast<i64>(whole);
}

// T has at most 32 bits.
template <class T, class Number>
T saturated(Number whole) {
  using Exact = std::conditional_t<std::is_integral_v<Number>, i64, double>;
  const Exact value = std::isnan(whole) ? 0 : whole;
  return static_cast<T>(
      std::clamp<Exact>(value, +std::numeric_limits<T>::min(), std::numeric_limits<T>::max()));
}

template <class T, class Number>
void narrowToIntegers(const u8* numbers, size_t count, NumberFormat format, u8* elements) {
  withRounding<Number>(format.rounding, [&](auto whole) {
    if constexpr (sizeof(T) < sizeof(i64)) {
      if (format.saturate)
        return convertEach<T, Number>(numbers, count, elements,
                                      [=](Number x) { return saturated<T>(whole(x)); });
    }
    convertEach<T, Number>(numbers, count, elements,
                           [=](Number x) { return static_cast<T>(asInteger(whole(x))); });
  });
}

template <class Number>
void narrowToNibbles(const u8* numbers, size_t count, NumberFormat format, u8* elements) {
  withRounding<Number>(format.rounding, [&](auto whole) {
    for (size_t i = 0; i < count; ++i) {
      const i64 value = asInteger(whole(loadElement<Number>(numbers + i * sizeof(Number))));
      const auto nibble = static_cast<u64>(format.saturate ? std::clamp<i64>(value, -8, 7) : value) & 0xFU;
      elements[i / 2] = i % 2 == 0 ? nibble : elements[i / 2] | nibble << 4U;
    }
  });
}

template <class Number>
void narrowFrom(const u8* numbers, size_t count, NumberFormat format, u8* elements) {
  if (format.type == Type::F16 && format.rounding == Rounding::NearestEven && std::is_same_v<Number, float>) {
    const size_t done = narrowToHalves(numbers, count, format.saturate, elements);
    if (done == count) return;
    numbers += done * sizeof(float), elements += done * sizeof(Half), count -= done;
  }
  if (format.type == Type::S4) return narrowToNibbles<Number>(numbers, count, format, elements);
  withElementType(format.type, [&]<class T>(T /*type*/) {
    if constexpr (std::is_integral_v<T>) {
      narrowToIntegers<T, Number>(numbers, count, format, elements);
    } else {
      narrowToFloating<T, Number>(numbers, count, format, elements);
    }
  });
}

// Leaves each float as near as `format` can hold it.
inline void roundInPlace(float* floats, size_t count, NumberFormat format) {
  constexpr size_t kAtOnce = 512;
  u8 elements[kAtOnce * sizeof(u64)];
  for (size_t done = 0; done < count && format.type != Type::F32; done += kAtOnce) {
    const size_t some = std::min(kAtOnce, count - done);
    narrowFrom<float>(bytesAt(floats + done), some, format, elements);
    widenTo<float>(format.type, elements, bytesAt(floats + done), some);
  }
}

}  // namespace npusan::model::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
