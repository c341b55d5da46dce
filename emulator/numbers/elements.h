// Element types as host types.
#pragma once

#include <bit>
#include <cstring>
#include <type_traits>

#include "recorder/chip/hardware.h"

namespace npusan::model {

using Half = _Float16;
using BFloat16 = __bf16;

constexpr float kLargestHalf = 65504;

// The type that arithmetic is done in, before one rounding to the element type.
template <class T>
using Wide = std::conditional_t<std::is_integral_v<T>, i64, float>;

template <class T>
T loadElement(const u8* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void storeElement(u8* bytes, T value) {
  std::memcpy(bytes, &value, sizeof value);
}

// Calls `visit` with a value of the host type. Untyped and 4-bit data come as bytes.
template <class Visitor>
decltype(auto) withElementType(Type type, Visitor&& visit) {
  switch (type) {
    case Type::S8: return visit(int8_t{});
    case Type::S16: return visit(i16{});
    case Type::U16: return visit(u16{});
    case Type::F16: return visit(Half{});
    case Type::BF16: return visit(BFloat16{});
    case Type::S32: return visit(i32{});
    case Type::U32: return visit(u32{});
    case Type::F32: return visit(float{});
    case Type::S64: return visit(i64{});
    case Type::U64: return visit(u64{});
    default: return visit(u8{});
  }
}

}  // namespace npusan::model
