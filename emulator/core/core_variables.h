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
  // Stores the first value of a variable that holds the addresses of others.
  using Initialiser = void(u8* copy);

  explicit CoreVariables(PointerRange stack) : next_(stack.begin + kMargin), end_(next_ + kMostBytes) {}

  static constexpr u64 kMostBytes = kStackBytes / 2;

  // No kernel writes the global itself, so it keeps the first value. Null if there is no room.
  u8* copyOf(const u8* global, u64 size, u64 alignment, Initialiser* initialise) {
    for (const Variable& known : variables_) {
      if (known.global == global) return known.copy;
    }
    const u64 start = roundUp(next_, alignment);
    if (start + size > end_) return nullptr;
    next_ = roundUp(start + size, kCacheLineBytes);
    auto* copy = std::bit_cast<u8*>(start);
    variables_.push_back({global, copy});
    std::memcpy(copy, global, size);
    if (initialise != nullptr) initialise(copy);
    return copy;
  }

 private:
  // An index that is a little too low must not reach the stack's guard.
  static constexpr u64 kMargin = u64{64} << 10U;

  struct Variable {
    const u8* global;
    u8* copy;
  };

  std::vector<Variable> variables_;
  u64 next_;
  u64 end_;
};

}  // namespace npusan::model
