#pragma once

#include "host_analyzer/base/region.h"
#include "host_analyzer/base/stacks.h"
#include "recorder/chip/chips.h"
#include "recorder/dump/messages.h"

namespace npusan {

// An allocation or one core's on-chip buffer, as far as a report speaks of it.
struct MemoryObject {
  Space space;
  Range bounds;
  StackId allocatedAt = kNoStack;
  StackId freedAt = kNoStack;
  bool freed = false;
  bool reclaimed = false;  // freed by a reset of its device, and not yet by the program
  bool pinned = false;     // not GM, but host memory that queued copies use
  bool image = false;      // constants or a variable of the program itself, which cannot be freed
  bool rounded = false;    // its allocator has rounded its size up to whole blocks
  bool padded = false;     // and then added the chip's padding
  bool declared = false;   // UB, as far as a kernel that has threads has asked for it
  std::string tensor;      // if a framework has allocated it: what it holds

  bool awaitsFree() const { return !freed || reclaimed; }

  // Where the bytes end that the allocator adds, and that shipped kernels count on being able to fetch.
  i64 paddedEnd(Chip chip) const {
    constexpr u64 kTensorBlockBytes = 512;
    if (!rounded) return bounds.end;
    if (!tensor.empty())
      return bounds.begin +
             static_cast<i64>(roundUp(bounds.size() + infoOf(chip).allocationPadding, kTensorBlockBytes));
    return bounds.begin + static_cast<i64>(roundUp(bounds.size(), kBlockBytes)) +
           (padded ? infoOf(chip).allocationPadding : 0);
  }
};

// A block that the program has carved out of an allocation.
struct PoolBlock {
  Range bounds;
  PoolOp madeBy;  // Malloc or AddRegion
  StackId allocatedAt;
  u32 holders = 1;  // a region may be registered more than once; 0 once it is freed
  u64 permissions = PoolChange::kRead | PoolChange::kWrite;
  StackId changedAt = kNoStack;  // where it was freed, or else given its permissions

  bool freed() const { return holders == 0; }
};

}  // namespace npusan
