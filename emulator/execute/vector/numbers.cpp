#include "emulator/execute/vector/numbers.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "emulator/memory/elements.h"

namespace npusan::model {
namespace {

template <class Number>
void widenAny(Type type, const u8* __restrict elements, Number* __restrict numbers, size_t count) {
  if (type == Type::S4) {
    for (size_t i = 0; i < count; ++i) {
      const auto nibble = static_cast<int>(elements[i / 2] >> i % 2 * 4 & 0xFU);
      numbers[i] = static_cast<Number>(nibble < 8 ? nibble : nibble - 16);
    }
    return;
  }
  withElementType(type, [&]<class T>(T /*type*/) {
    for (size_t i = 0; i < count; ++i)
      numbers[i] = static_cast<Number>(+loadElement<T>(elements + i * sizeof(T)));
  });
}

template <class T, class Number, class Convert>
void storeEach(std::span<const Number> numbers, u8* __restrict elements, Convert convert) {
  for (size_t i = 0; i < numbers.size(); ++i) storeElement<T>(elements + i * sizeof(T), convert(numbers[i]));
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
void narrowToFloating(std::span<const Number> numbers, NumberFormat format, u8* elements) {
  if (format.saturate && !std::is_same_v<T, float>) {
    static constexpr float kLargest = std::is_same_v<T, Half> ? 0x1.FFCp15F : 0x1.FEp127F;
    storeEach<T>(numbers, elements, [format](Number number) {
      const auto value = static_cast<float>(number);
      return rounded<T>(std::isnan(value) ? 0 : std::clamp(value, -kLargest, kLargest), format.rounding);
    });
  } else if (format.rounding == Rounding::NearestEven) {
    storeEach<T>(numbers, elements, [](Number number) { return nearest<T>(number); });
  } else {
    storeEach<T>(numbers, elements, [format](Number number) { return rounded<T>(number, format.rounding); });
  }
}

i64 wholeOf(i64 number, Rounding /*rounding*/) { return number; }

i64 wholeOf(float number, Rounding rounding) {
  if (std::isnan(number)) return 0;
  if (std::abs(number) >= 0x1p63F) return number > 0 ? INT64_MAX : INT64_MIN;
  return static_cast<i64>(roundToIntegral(number, rounding));
}

template <class Number>
void narrowToNibbles(std::span<const Number> numbers, NumberFormat format, u8* elements) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    const i64 whole = wholeOf(numbers[i], format.rounding);
    const auto nibble = static_cast<u64>(format.saturate ? std::clamp<i64>(whole, -8, 7) : whole) & 0xFU;
    elements[i / 2] = i % 2 == 0 ? nibble : elements[i / 2] | nibble << 4U;
  }
}

template <class Number>
void narrowAny(std::span<const Number> numbers, NumberFormat format, u8* elements) {
  if (format.type == Type::S4) return narrowToNibbles(numbers, format, elements);
  withElementType(format.type, [&]<class T>(T /*type*/) {
    if constexpr (std::is_integral_v<T>) {
      const bool clamps = format.saturate && sizeof(T) < sizeof(i64);
      const i64 lowest = clamps ? static_cast<i64>(+std::numeric_limits<T>::min()) : INT64_MIN;
      const i64 highest = clamps ? static_cast<i64>(std::numeric_limits<T>::max()) : INT64_MAX;
      storeEach<T>(numbers, elements, [=](Number number) {
        return static_cast<T>(std::clamp(wholeOf(number, format.rounding), lowest, highest));
      });
    } else {
      narrowToFloating<T>(numbers, format, elements);
    }
  });
}

}  // namespace

void widen(Type type, const u8* elements, std::span<float> numbers) {
  widenAny(type, elements, numbers.data(), numbers.size());
}

void widen(Type type, const u8* elements, std::span<i64> numbers) {
  widenAny(type, elements, numbers.data(), numbers.size());
}

void narrow(std::span<const float> numbers, NumberFormat format, u8* elements) {
  narrowAny(numbers, format, elements);
}

void narrow(std::span<const i64> numbers, NumberFormat format, u8* elements) {
  narrowAny(numbers, format, elements);
}

float roundToIntegral(float value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestAway: return std::round(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::TowardZero: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

}  // namespace npusan::model
