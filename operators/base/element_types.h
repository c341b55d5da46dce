// The data types and formats of tensors, by the vendor's numbers.
#pragma once

#include <optional>
#include <string_view>

#include "toolkit/op/bridge.h"

namespace npusan::op {

struct ElementType {
  enum class Kind { Float, Half, Bfloat, Double, Integer, Bool, Bytes };

  i32 number;
  std::string_view name;       // as in PyTorch and the vendor's case files
  std::string_view otherName;  // as in the shorter of them
  std::string_view enumerator;
  std::string_view inKernel;
  u32 bits;
  Kind kind;
};

// Null for a type that no kernel can hold, such as a string.
const ElementType* findElementType(i32 number);
// By any of its names.
const ElementType* findElementType(std::string_view name);

struct TensorFormat {
  i32 number;
  std::string_view name;  // after FORMAT_
  u32 rank;               // 0 for any
  bool plain;             // it is stored in the shape that it has
};

const TensorFormat* findFormat(i32 number);
const TensorFormat* findFormat(std::string_view name);

// It saturates.
u64 elementsOf(const Shape& shape);
inline u64 bytesOf(const ElementType& type, const Shape& shape) {
  return (elementsOf(shape) * type.bits + 7) / 8;
}

}  // namespace npusan::op
