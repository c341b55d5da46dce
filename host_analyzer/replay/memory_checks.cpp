#include "host_analyzer/replay/memory_checks.h"

#include "host_analyzer/checkers/pools.h"

namespace npusan {
namespace {

// No on-chip buffer has as many bytes, so a copy has more runs only if it repeats its source.
constexpr i64 kMaxRuns = i64{1} << 24U;

bool hasTooManyRuns(const Touch& touch) {
  return touch.region.span().size() > kMaxRuns && touch.region.runCount() > kMaxRuns;
}

}  // namespace

MemoryEvent MemoryChecks::check(const Operation& operation, const Record& record, const Footprint& footprint,
                                CoreClocks* clocks, CoreRaceState& state) {
  const Actor& actor = operation.actor;
  // With an invalid operand the rest of the footprint is a guess, and is not held against the program.
  if (!operation.illegal && !footprint.violated.empty()) bounds_.reportOperands(actor, footprint);
  const bool illegal = operation.illegal || !footprint.violated.empty();
  bool faulty = illegal;
  touches_.clear();
  clipped_.clear();
  for (const Access& access : footprint.accesses) {
    const Operand& operand = footprint.operands[access.operand];
    Buffer* buffer = bufferOf(actor.core, operand, access.region);
    if (BoundsChecker::isSound(operand, access.region, buffer)) [[likely]] {
      touches_.push_back({buffer, &operand, access.region});
      continue;
    }
    if (!illegal && operand.role != Role::Values) {
      const bool firstOfOperand =
          &access == footprint.accesses.data() || (&access - 1)->operand != access.operand;
      if (firstOfOperand) bounds_.checkAlignment(actor, operand);
      faulty = faulty || !bounds_.checkBounds(actor, operand, access.region, buffer);
    }
    touchInside(buffer, operand, access.region);
  }

  if (std::ranges::any_of(touches_, hasTooManyRuns)) [[unlikely]]
    skip(actor);

  const MemoryEvent event{actor, footprint, touches_};
  if (allocations_->watched() && !faulty) faulty = !checkPools(*scene_, event);
  if (clocks == nullptr) return event;
  if (!faulty && !operation.tensors.empty()) faulty = !checkTensors(*scene_, event, operation.tensors);
  if (checksRaces_ && !operation.inSoftSync) races_.check(event, *clocks, state);
  if (checksInit_) init_->check(*scene_, event, record, faulty);
  return event;
}

void MemoryChecks::skip(const Actor& actor) {
  scene_->verdict.noteGap(
      fmt::format("{} at {} has more runs of bytes than the limit of {}, and only its bounds were checked",
                  scene_->instructionOf(actor), lineOf(scene_->userFrameOf(actor)), kMaxRuns));
  touches_.clear();
  init_->giveUp();
}

void MemoryChecks::touchInside(Buffer* buffer, const Operand& operand, const Region& region) {
  if (buffer == nullptr || buffer->freed) return;
  region.clip(buffer->bounds, [&](const Region& inside) {
    touches_.emplace_back(buffer, &operand, clipped_.emplace_front(inside));
  });
}

void MemoryChecks::declareVariable(u32 core, const StackVariable& variable) {
  if (variable.offset > kStackBytes || variable.size > kStackBytes - variable.offset) return;
  const auto begin = static_cast<i64>(variable.offset);
  onChip(core, Space::Stack)
      ->values.undefine({begin, begin + static_cast<i64>(variable.size)}, kNeverWritten);
}

Buffer* MemoryChecks::findBuffer(u32 core, const Operand& operand, i64 firstByte) {
  if (operand.start.space == Space::GM) return allocations_->near(firstByte);
  const u32 owner = scene_->shape.resolve(core, operand.owner);
  return owner == LaunchShape::kNoCore ? nullptr : onChip(owner, operand.start.space);
}

Buffer* MemoryChecks::onChip(u32 core, Space space) {
  const LaunchShape& shape = scene_->shape;
  if (std::exchange(lastCore_, core) != core)
    lastBuffers_ = &blocks_[shape.blockOf(core)][core % shape.groupSize()];
  std::unique_ptr<Buffer>& buffer = (*lastBuffers_)[indexOf(space)];
  if (!buffer) {
    // Only the variables that are declared on the stack are undefined.
    const i64 size =
        space == Space::Stack ? kStackBytes : bufferSize(scene_->soc.chip, shape.kindOf(core), space);
    if (size > 0) buffer = std::make_unique<Buffer>(space, Range{0, size}, space == Space::Stack);
  }
  return buffer.get();
}

}  // namespace npusan
