// Finds the buffer of each access in a launch: an allocation, or one of a core's own.
#pragma once

#include <forward_list>
#include <unordered_map>

#include "host_analyzer/order/launch_context.h"
#include "host_analyzer/shadow/buffer.h"

namespace npusan {

// The part of an access that lies inside its buffer.
struct Touch {
  Buffer* buffer;
  const Operand* operand;
  const Region& region;
  mutable bool races = false;  // set by the checker that finds so

  Mode mode() const { return operand->mode; }
};

// An access that is misaligned, or not wholly inside a live buffer.
struct Stray {
  const Buffer* buffer;  // null if it is near no allocation, or the core has no such buffer
  const Operand* operand;
  const Region* region;
  bool firstOfOperand;
};

inline bool isInside(const Region& region, const Buffer* buffer) {
  return buffer != nullptr && !buffer->freed && buffer->bounds.contains(region.span());
}
inline bool isAligned(const Operand& operand) {
  return (operand.start.offset & (operand.alignment - 1)) == 0;
}

// A copy, and no scalar load, that leaves its allocation only for the padding at the end.
inline bool readsPadding(const Actor& actor, const Stray& stray, Chip chip) {
  const Buffer* buffer = stray.buffer;
  if (buffer == nullptr || buffer->freed || stray.operand->mode != Mode::Read || actor.pipe == Pipe::S ||
      actor.party.isThread != 0)
    return false;
  const Range span = stray.region->span();
  return span.end > buffer->bounds.end && Range{buffer->bounds.begin, buffer->paddedEnd(chip)}.contains(span);
}

class LaunchMemory {
 public:
  LaunchMemory(const LaunchContext& launch, Allocations& allocations);

  // Valid until the next call.
  struct Located {
    std::vector<Touch> touches;
    std::vector<Stray> strays;
  };
  [[gnu::always_inline]] const Located& locate(u32 core, const Footprint& footprint) {
    located_.touches.clear();
    located_.strays.clear();
    for (const Access& access : footprint.accesses) {
      const Operand& operand = footprint.operands[access.operand];
      Buffer* buffer = bufferOf(core, operand, access.region);
      if (isInside(access.region, buffer) && isAligned(operand)) [[likely]] {
        [[clang::always_inline]] located_.touches.emplace_back(buffer, &operand, access.region);
      } else {
        locateStray(footprint, access, buffer);
      }
    }
    return located_;
  }

  [[gnu::always_inline]] Buffer* bufferOf(u32 core, const Operand& operand, const Region& region) {
    const Space space = operand.start.space;
    Buffer* buffer = nullptr;
    if (space == Space::GM) {
      buffer =
          allocations_->near(std::clamp(static_cast<i64>(operand.start.offset), -Region::kFar, Region::kFar));
    } else if (core == lastCore_ && operand.owner == Owner::Self && !startsInScratch(operand)) {
      buffer = (*lastBuffers_)[indexOf(space)].get();
    }
    return buffer != nullptr ? buffer : findBuffer(core, operand, region.span().begin);
  }
  Buffer* onChip(u32 core, Space space);
  // Ascend C's part of the reserve at the top of UB is a buffer of its own.
  bool startsInScratch(const Operand& operand) const {
    return operand.start.offset - scratch_.begin < scratch_.size && operand.start.space == Space::UB;
  }
  Allocations& allocations() { return *allocations_; }

  // Frees the on-chip state of a block whose cores have all finished.
  void retire(u32 block) {
    blocks_.erase(block);
    lastCore_ = LaunchShape::kNoCore;
  }

 private:
  static constexpr u32 kScratchSlot = kEnumSize<Space>;
  using CoreBuffers = std::array<std::unique_ptr<Buffer>, kScratchSlot + 1>;
  using BlockBuffers = std::array<CoreBuffers, 3>;  // by member of the group

  Buffer* findBuffer(u32 core, const Operand& operand, i64 firstByte);
  void locateStray(const Footprint& footprint, const Access& access, Buffer* buffer);

  Chip chip_;
  u32 reservedUbBytes_;
  bool ubIsDeclared_;
  struct {
    u64 begin;
    u64 size;
  } scratch_;
  LaunchShape shape_;
  Allocations* allocations_;
  std::unordered_map<u32, BlockBuffers> blocks_;
  u32 lastCore_ = LaunchShape::kNoCore;
  CoreBuffers* lastBuffers_ = nullptr;
  Located located_;
  std::forward_list<Region> clipped_;  // what the touches of strays refer to
};

}  // namespace npusan
