#include "host_analyzer/shadow/launch_memory.h"

#include "recorder/chip/chips.h"

namespace npusan {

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
  return owner == LaunchShape::kNoCore ? nullptr : onChip(owner, operand.start.space);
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
    if (size > 0) buffer = std::make_unique<Buffer>(space, Range{0, size}, space == Space::Stack);
  }
  return buffer.get();
}

}  // namespace npusan
