// What an input holds.
#pragma once

#include "operators/base/element_types.h"

namespace npusan::op {

// Data is any small positive numbers. A range has its highest value first, and a sorted one has it last.
NPUSAN_ENUM(FillKind, Data, Range, Sorted, Listed)

struct Fill {
  FillKind kind = FillKind::Data;
  std::vector<i64> values;  // the two ends, or a list that repeats
  NPUSAN_FIELDS(kind, values)
};

std::string contentsOf(const ElementType& type, const Shape& shape, const Fill& fill);

}  // namespace npusan::op
