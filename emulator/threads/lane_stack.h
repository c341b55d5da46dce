// A stack of its own for a thread. A warp changes stacks for each lane at each access.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "emulator/threads/stack_switch.h"
#include "plugin/abi/mem_info.h"

namespace npusan::model {

// The stacks of one warp. They come from a pool, as most warps end before the next begins.
class WarpStacks {
 public:
  // Not a power of two, or the lanes' frames would compete for the same lines of the host's cache.
  static constexpr u64 kLaneBytes = (128U << 10U) + 320;

  WarpStacks();
  WarpStacks(const WarpStacks&) = delete;
  WarpStacks& operator=(const WarpStacks&) = delete;
  ~WarpStacks();

  PointerRange all() const;
  u8* topOf(u32 lane) const { return bytes_ + (lane + 1) * kLaneBytes; }
  StackPoint start(u32 lane, StackEntry* entry) const;

 private:
  u8* bytes_;
};

}  // namespace npusan::model
