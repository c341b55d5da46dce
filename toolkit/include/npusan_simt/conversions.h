// The threads' conversions, with a mode of rounding and with or without saturation.
#pragma once
#pragma clang system_header

#include <limits>

// Types and modes are numbered as in runtime/entry/thread_numbers.cpp.
extern "C" {
uint32_t __npusan_real_to_bits(long double value, uint32_t type, uint32_t rounding,
                               uint32_t saturates) noexcept __attribute__((const));
float __npusan_bits_to_real(uint32_t bits, uint32_t type) noexcept __attribute__((const));
}

namespace __npusan {

enum Rounding : uint32_t { kToEven, kAway, kDown, kUp, kToZero, kToOdd };

template <auto Mode, class Modes = decltype(Mode)>
constexpr Rounding kRoundingOf = Mode == Modes::R   ? kToEven
                                 : Mode == Modes::F ? kDown
                                 : Mode == Modes::C ? kUp
                                 : Mode == Modes::Z ? kToZero
                                 : Mode == Modes::O ? kToOdd
                                                    : kAway;

template <class T>
constexpr uint32_t kRealType = __is_same(T, float)           ? 0
                               : __is_same(T, half)          ? 1
                               : __is_same(T, bfloat16_t)    ? 2
                               : __is_same(T, float8_e4m3_t) ? 3
                               : __is_same(T, float8_e5m2_t) ? 4
                                                             : 5;

template <class To, Rounding Mode>
__NPUSAN_BUILT_IN To toInteger(float value) {
  const float whole = Mode == kToEven ? __builtin_rintf(value)
                      : Mode == kAway ? __builtin_roundf(value)
                      : Mode == kDown ? __builtin_floorf(value)
                      : Mode == kUp   ? __builtin_ceilf(value)
                                      : __builtin_truncf(value);
  constexpr To kMost = std::numeric_limits<To>::max();
  constexpr To kLeast = std::numeric_limits<To>::min();
  if (whole != whole) return 0;
  return whole >= static_cast<float>(kMost) ? kMost : whole <= kLeast ? kLeast : static_cast<To>(whole);
}

template <class To, Rounding Mode, bool Saturates, class From>
__NPUSAN_BUILT_IN To convert(From value) {
  if constexpr (sizeof(From) == 1 && !std::is_integral_v<From>) {
    return static_cast<To>(__npusan_bits_to_real(__builtin_bit_cast(uint8_t, value), kRealType<From>));
  } else if constexpr (std::is_integral_v<To>) {
    return toInteger<To, Mode>(value);
  } else if constexpr (__is_same(To, From) && Mode != kToOdd && !Saturates) {
    // Between equal types it rounds to a whole number.
    return Mode == kToEven ? __rintf(value)
           : Mode == kAway ? __roundf(value)
           : Mode == kDown ? __floorf(value)
           : Mode == kUp   ? __ceilf(value)
                           : static_cast<To>(__builtin_truncf(value));
  } else if constexpr (__is_same(To, float) && Mode == kToEven && std::is_integral_v<From>) {
    return static_cast<float>(value);
  } else if constexpr (!std::is_integral_v<From> && sizeof(To) > 1 && !Saturates &&
                       (Mode == kToEven || sizeof(To) > sizeof(From))) {
    return static_cast<To>(static_cast<float>(value));
  } else {
    using Bits = std::conditional_t<sizeof(To) == 1, uint8_t, BitsOf<To>>;
    using Exact = std::conditional_t<std::is_integral_v<From>, From, float>;
    return __builtin_bit_cast(To, static_cast<Bits>(__npusan_real_to_bits(static_cast<Exact>(value),
                                                                          kRealType<To>, Mode, Saturates)));
  }
}

}  // namespace __npusan

#define __NPUSAN_CONVERSION(To)                                       \
  template <auto Round, auto Saturate, class From>                    \
  __NPUSAN_BUILT_IN To __cvt_##To(From value) {                       \
    return __npusan::convert < To, __npusan::kRoundingOf<Round>,      \
           Saturate == decltype(Saturate)::RS_ENABLE_VALUE > (value); \
  }
#define __NPUSAN_PAIR_CONVERSION(To, Element)                                                      \
  template <auto Round, auto Saturate, class From>                                                 \
  __NPUSAN_BUILT_IN To __cvt_##To(From pair) {                                                     \
    return To{__cvt_##Element<Round, Saturate>(pair.x), __cvt_##Element<Round, Saturate>(pair.y)}; \
  }
__NPUSAN_CONVERSION(int32_t)
__NPUSAN_CONVERSION(uint32_t)
__NPUSAN_CONVERSION(int64_t)
__NPUSAN_CONVERSION(uint64_t)
__NPUSAN_CONVERSION(float)
__NPUSAN_CONVERSION(half)
__NPUSAN_CONVERSION(bfloat16_t)
__NPUSAN_CONVERSION(hifloat8_t)
__NPUSAN_CONVERSION(float8_e4m3_t)
__NPUSAN_CONVERSION(float8_e5m2_t)
__NPUSAN_PAIR_CONVERSION(float2, float)
__NPUSAN_PAIR_CONVERSION(half2, half)
__NPUSAN_PAIR_CONVERSION(bfloat16x2_t, bfloat16_t)
__NPUSAN_PAIR_CONVERSION(hifloat8x2_t, hifloat8_t)
__NPUSAN_PAIR_CONVERSION(float8_e4m3x2_t, float8_e4m3_t)
__NPUSAN_PAIR_CONVERSION(float8_e5m2x2_t, float8_e5m2_t)
#undef __NPUSAN_PAIR_CONVERSION
#undef __NPUSAN_CONVERSION
