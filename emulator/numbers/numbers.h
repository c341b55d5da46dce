// Elements are widened to float or i64, computed on, and narrowed with one rounding.
#pragma once

#include <cmath>
#include <span>

#include "emulator/numbers/kernels.h"

namespace npusan::model {

template <class T>
auto* bytesAt(T* values) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const u8, u8>*>(values);
}

inline void widen(Type type, const u8* elements, std::span<float> numbers) {
  kernels().widenToFloats(type, elements, bytesAt(numbers.data()), numbers.size());
}
inline void widen(Type type, const u8* elements, std::span<i64> numbers) {
  kernels().widenToIntegers(type, elements, bytesAt(numbers.data()), numbers.size());
}

inline void narrow(std::span<const float> numbers, NumberFormat format, u8* elements) {
  kernels().narrowFloats(bytesAt(numbers.data()), numbers.size(), format, elements);
}
inline void narrow(std::span<const i64> numbers, NumberFormat format, u8* elements) {
  kernels().narrowIntegers(bytesAt(numbers.data()), numbers.size(), format, elements);
}

inline float roundToIntegral(float value, Rounding rounding) {
  switch (rounding) {
    case Rounding::NearestAway: return std::round(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Up: return std::ceil(value);
    case Rounding::TowardZero: return std::trunc(value);
    default: return std::nearbyint(value);
  }
}

// A scalar operand, given as its bits.
template <class Number>
Number widenScalar(Type type, u64 word) {
  Number number;
  widen(type, bytesAt(&word), std::span(&number, 1));
  return number;
}

inline u64 narrowScalar(float number, NumberFormat format) {
  u64 word = 0;
  narrow(std::span<const float>(&number, 1), format, bytesAt(&word));
  return word;
}

}  // namespace npusan::model
