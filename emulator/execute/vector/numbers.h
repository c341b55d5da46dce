// Elements are widened to float or i64, computed on, and narrowed with one rounding.
#pragma once

#include <span>

#include "recorder/records/vector.h"

namespace npusan::model {

constexpr bool isFloating(Type type) { return type == Type::F16 || type == Type::BF16 || type == Type::F32; }

struct NumberFormat {
  Type type;
  Rounding rounding = Rounding::NearestEven;
  bool saturate = false;  // otherwise integers keep their low bits, and the rest overflow to infinity
};

void widen(Type type, const u8* elements, std::span<float> numbers);
void widen(Type type, const u8* elements, std::span<i64> numbers);

void narrow(std::span<const float> numbers, NumberFormat format, u8* elements);
void narrow(std::span<const i64> numbers, NumberFormat format, u8* elements);

float roundToIntegral(float value, Rounding rounding);

// A scalar operand, given as its bits.
template <class Number>
Number widenScalar(Type type, u64 word) {
  Number number;
  widen(type, reinterpret_cast<const u8*>(&word), std::span(&number, 1));
  return number;
}

inline u64 narrowScalar(float number, NumberFormat format) {
  u64 word = 0;
  narrow(std::span<const float>(&number, 1), format, reinterpret_cast<u8*>(&word));
  return word;
}

}  // namespace npusan::model
