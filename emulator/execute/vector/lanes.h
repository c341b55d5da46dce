// Moves the enabled lanes of one repeat between UB and a dense array.
#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "emulator/memory/core.h"
#include "recorder/records/vector.h"

namespace npusan::model {

constexpr Address inUb(u64 offset) { return {Space::UB, offset}; }

// Dense operands are worked on this many lanes at a time, whatever a repeat holds.
constexpr u32 kBatchLanes = 512;

using BatchBytes = std::array<u8, kBatchLanes * sizeof(u64)>;

struct LaneRun {
  u32 first;
  u32 end;
};

// The enabled lanes of one repeat.
struct Repeat {
  u64 index;
  std::span<const LaneRun> runs;
  u32 count;

  // Calls `visit(lane, place)`, where `place` counts only enabled lanes.
  template <class Visitor>
  void forEachLane(Visitor&& visit) const {
    u32 place = 0;
    for (const LaneRun& run : runs) {
      for (u32 lane = run.first; lane < run.end; ++lane) visit(lane, place++);
    }
  }
};

inline bool enablesAll(const VectorMask& mask, u32 lanes) {
  return mask.countMode || (mask.low == -1 && (lanes <= 64 || mask.high == -1));
}

template <class Visitor>
void forEachFullRepeat(u32 elements, u32 lanes, Visitor&& visit) {
  for (u32 index = 0; u64{index} * lanes < elements; ++index) {
    const LaneRun run{0, std::min(lanes, elements - index * lanes)};
    visit(Repeat{index, {&run, 1}, run.end});
  }
}

template <class Visitor>
void forEachRepeat(const VectorMask& mask, u32 repeats, u32 lanes, Visitor&& visit) {
  if (enablesAll(mask, lanes)) return forEachFullRepeat(mask.elements(repeats, lanes), lanes, visit);
  std::array<LaneRun, kMaxLanes / 2> runs;
  u32 runCount = 0;
  u32 count = 0;
  for (u32 lane = 0; lane < lanes; ++lane) {
    if (!mask.enables(lane, lanes)) continue;
    if (runCount == 0 || runs[runCount - 1].end != lane) runs[runCount++].first = lane;
    runs[runCount - 1].end = lane + 1;
    ++count;
  }
  for (u32 index = 0; index < repeats && count > 0; ++index)
    visit(Repeat{index, {runs.data(), runCount}, count});
}

// Each repeat starts where the one before it ends.
inline bool isDense(const VectorOperand& operand, u32 lanes) {
  return operand.blockStride == 1 && operand.repeatStride * kBlockBytes * 8 == lanes * bitsOf(operand.type);
}

class LaneOperand {
 public:
  // Lanes fill the first `usedBytes` of each block.
  LaneOperand(Core& core, const VectorOperand& operand, u32 usedBytes = kBlockBytes)
      : core_(&core),
        offset_(operand.offset),
        laneBits_(bitsOf(operand.type)),
        usedShift_(std::countr_zero(usedBytes)),
        blockPitch_(u64{operand.blockStride} * kBlockBytes),
        repeatPitch_(u64{operand.repeatStride} * kBlockBytes) {}

  // Of a dense operand.
  void regroup(u32 lanes) { repeatPitch_ = lanes * laneBits_ / 8; }

  // Valid until the next load or store.
  const u8* load(const Repeat& repeat) {
    u8* next = staged_.data();
    const u8* inPlace = nullptr;
    forEachPiece(repeat, [&](Address address, u64 size) {
      if (size * 8 == u64{repeat.count} * laneBits_ && repeat.runs.size() == 1)
        inPlace = core_->view(address, size, false);
      if (inPlace == nullptr) core_->read(address, next, size);
      next += size;
    });
    return inPlace != nullptr ? inPlace : staged_.data();
  }

  void store(const Repeat& repeat, const u8* lanes) const {
    forEachPiece(repeat, [&](Address address, u64 size) {
      core_->write(address, lanes, size);
      lanes += size;
    });
  }

  // Calls `visit(address, size)` with each stretch of adjacent bytes.
  template <class Visitor>
  void forEachPiece(const Repeat& repeat, Visitor&& visit) const {
    const Address start = inUb(offset_ + repeat.index * repeatPitch_);
    for (const LaneRun& run : repeat.runs) {
      const u64 end = ceilDiv(u64{run.end} * laneBits_, 8);
      for (u64 byte = u64{run.first} * laneBits_ / 8, size = 0; byte < end; byte += size) {
        const u64 inBlock = byte & (usedBytes() - 1);
        size = blockPitch_ == usedBytes() ? end - byte : std::min(end - byte, usedBytes() - inBlock);
        visit(start + (byte >> usedShift_) * blockPitch_ + inBlock, size);
      }
    }
  }

 private:
  u64 usedBytes() const { return u64{1} << usedShift_; }

  Core* core_;
  u64 offset_;
  u32 laneBits_;
  u32 usedShift_;
  u64 blockPitch_;
  u64 repeatPitch_;
  BatchBytes staged_;  // not cleared: operands are made by the million
};

}  // namespace npusan::model
