#include "host_analyzer/replay/memory_checks.h"

#include "host_analyzer/checkers/pools.h"

namespace npusan {

MemoryEvent MemoryChecks::check(const Operation& operation, bool illegal, CoreClocks* clocks,
                                CoreRaceState& state) {
  const Actor& actor = operation.actor;
  // With an invalid operand the rest of the footprint is a guess, and is not held against the program.
  if (!illegal && !footprint_.violated.empty()) bounds_.reportOperands(actor, footprint_);
  illegal = illegal || !footprint_.violated.empty();
  bool faulty = illegal;
  touches_.clear();
  clipped_.clear();
  const Operand* previous = nullptr;
  for (const Access& access : footprint_.accesses) {
    const Operand& operand = footprint_.operands[access.operand];
    Buffer* buffer = bufferOf(actor.core, operand, access.region);
    if (!illegal && operand.role != Role::Values) {
      if (&operand != previous) bounds_.checkAlignment(actor, operand);
      faulty = faulty || !bounds_.checkBounds(actor, operand, access.region, buffer);
    }
    previous = &operand;
    if (buffer == nullptr || buffer->freed) continue;
    if (buffer->bounds.contains(access.region.span())) {
      touches_.emplace_back(buffer, &operand, access.region);
    } else {
      access.region.clip(buffer->bounds, [&](const Region& inside) {
        touches_.emplace_back(buffer, &operand, clipped_.emplace_front(inside));
      });
    }
  }

  const MemoryEvent event{actor, footprint_, touches_};
  if (allocations_->watched() && !faulty) faulty = !checkPools(*scene_, event);
  if (clocks == nullptr) return event;
  if (!faulty && !operation.tensors.empty()) faulty = !checkTensors(*scene_, event, operation.tensors);
  // The initialisation check has to know which reads race.
  const bool checksInit = options_->has(Tool::initcheck);
  if (!operation.inSoftSync && (checksInit || options_->has(Tool::racecheck)))
    races_.check(event, *clocks, state);
  if (checksInit) init_->check(*scene_, event, operation.record, faulty);
  return event;
}

void MemoryChecks::declareVariable(u32 core, const StackVariable& variable) {
  if (variable.offset > kStackBytes || variable.size > kStackBytes - variable.offset) return;
  const auto begin = static_cast<i64>(variable.offset);
  onChip(core, Space::Stack)
      ->values.undefine({begin, begin + static_cast<i64>(variable.size)}, kNeverWritten);
}

Buffer* MemoryChecks::bufferOf(u32 core, const Operand& operand, const Region& region) {
  if (operand.start.space == Space::GM) {
    const i64 start = std::clamp(static_cast<i64>(operand.start.offset), -Region::kFar, Region::kFar);
    Buffer* buffer = allocations_->near(start);
    return buffer != nullptr ? buffer : allocations_->near(region.span().begin);
  }
  const u32 owner = scene_->shape.resolve(core, operand.owner);
  return owner == LaunchShape::kNoCore ? nullptr : onChip(owner, operand.start.space);
}

Buffer* MemoryChecks::onChip(u32 core, Space space) {
  const LaunchShape& shape = scene_->shape;
  if (lastBlock_ == nullptr || core - lastFirstCore_ >= shape.groupSize()) {
    lastBlock_ = &blocks_[shape.blockOf(core)];
    lastFirstCore_ = shape.blockOf(core) * shape.groupSize();
  }
  std::unique_ptr<Buffer>& buffer = (*lastBlock_)[core - lastFirstCore_][indexOf(space)];
  if (!buffer) {
    // Only the variables that are declared on the stack are undefined.
    const i64 size =
        space == Space::Stack ? kStackBytes : bufferSize(scene_->soc.chip, shape.kindOf(core), space);
    if (size > 0) buffer = std::make_unique<Buffer>(space, Range{0, size}, space == Space::Stack);
  }
  return buffer.get();
}

}  // namespace npusan
