// The sizes of the element types of collectives.
#pragma once

#include "recorder/dump/task_messages.h"

namespace npusan {

constexpr u64 bytesOf(DataType type) {
  constexpr u64 kBytes[] = {1, 2, 4, 2, 4, 8, 8, 1, 2, 4, 8, 2, 16, 1, 1, 1, 1, 1};
  static_assert(std::size(kBytes) == kEnumSize<DataType>);
  return kBytes[indexOf(type)];
}

}  // namespace npusan
