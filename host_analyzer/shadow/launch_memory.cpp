#include "host_analyzer/shadow/launch_memory.h"

#include "recorder/chip/chips.h"

namespace npusan {

LaunchMemory::LaunchMemory(const LaunchContext& launch, Allocations& allocations)
    : chip_(launch.soc.chip),
      reservedUbBytes_(launch.reservedUbBytes),
      ubIsDeclared_(launch.ubIsDeclared),
      scratch_{launch.ubScratch, launch.ubScratch != 0 ? infoOf(chip_).reservedUbKiB.library << 10U : 0},
      shape_(launch.shape),
      allocations_(&allocations) {}

void LaunchMemory::locateStray(const Footprint& footprint, const Access& access, Buffer* buffer) {
  if (located_.strays.empty()) clipped_.clear();
  const Operand& operand = footprint.operands[access.operand];
  const bool firstOfOperand =
      &access == footprint.accesses.data() || (&access - 1)->operand != access.operand;
  located_.strays.push_back({buffer, &operand, &access.region, firstOfOperand});
  if (buffer == nullptr || buffer->freed) return;
  access.region.clip(buffer->bounds, [&](const Region& inside) {
    located_.touches.push_back({buffer, &operand, clipped_.emplace_front(inside)});
  });
}

Buffer* LaunchMemory::findBuffer(u32 core, const Operand& operand, i64 firstByte) {
  if (operand.start.space == Space::GM) return allocations_->near(firstByte);
  const bool shared = operand.start.space == Space::SSBUF && shape_.sharesSsBuffer();
  const u32 owner = shape_.resolve(core, shared ? Owner::Cube : operand.owner);
  Buffer* buffer = owner == LaunchShape::kNoCore ? nullptr : onChip(owner, operand.start.space);
  if (buffer != nullptr && operand.owner != Owner::Self) buffer->filledByOthers = true;
  if (buffer == nullptr || !startsInScratch(operand)) return buffer;
  std::unique_ptr<Buffer>& scratch = (*lastBuffers_)[kScratchSlot];
  if (!scratch)
    scratch = std::make_unique<Buffer>(Space::UB, Region(scratch_.begin, scratch_.size).span(), false);
  return scratch.get();
}

Buffer* LaunchMemory::onChip(u32 core, Space space) {
  if (std::exchange(lastCore_, core) != core)
    lastBuffers_ = &blocks_[shape_.blockOf(core)][core % shape_.groupSize()];
  std::unique_ptr<Buffer>& buffer = (*lastBuffers_)[indexOf(space)];
  if (!buffer) {
    // Only the variables that are declared on the stack are undefined.
    i64 size = space == Space::Stack ? kStackBytes : bufferSize(chip_, shape_.kindOf(core), space);
    if (space == Space::UB) size -= reservedUbBytes_;
    if (space == Space::SSBUF && shape_.sharesSsBuffer()) size = sharedSsBufferSize(chip_);
    const bool declared = space == Space::UB && ubIsDeclared_;
    if (size < (declared ? 0 : 1)) return nullptr;
    buffer = std::make_unique<Buffer>(space, Range{0, size}, space == Space::Stack);
    buffer->declared = declared;
  }
  return buffer.get();
}

}  // namespace npusan
