// A core's own copies of the __BLOCK_LOCAL__ globals. They lie at the far end of its stack, where GM pointers
// reach them.
#pragma once

#include <bit>
#include <cstring>
#include <vector>

#include "plugin/abi/mem_info.h"

namespace npusan::model {

class CoreVariables {
 public:
  explicit CoreVariables(PointerRange stack) : next_(stack.begin), end_(stack.begin + stack.size / 2) {}

  // No kernel writes the global itself, so it keeps the first value. Null if there is no room.
  u8* copyOf(const u8* global, u64 size) {
    for (const Variable& known : variables_) {
      if (known.global == global) return known.copy;
    }
    if (size > end_ - next_) return nullptr;
    auto* copy = std::bit_cast<u8*>(next_);
    next_ += roundUp(size, kCacheLineBytes);
    std::memcpy(copy, global, size);
    variables_.push_back({global, copy});
    return copy;
  }

 private:
  struct Variable {
    const u8* global;
    u8* copy;
  };

  std::vector<Variable> variables_;
  u64 next_;
  u64 end_;
};

}  // namespace npusan::model
