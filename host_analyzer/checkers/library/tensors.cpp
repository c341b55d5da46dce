#include "host_analyzer/checkers/library/tensors.h"

#include "host_analyzer/findings/diagnostics/contracts.h"

namespace npusan {
namespace {

constexpr size_t kMaxOperands = 16;
constexpr i64 kBytesOfRepeat = 256;

bool claims(const Tensor& tensor, i64 operandStart) {
  switch (tensor.by) {
    case Announcer::Element:
    case Announcer::Pointer:
    case Announcer::Array: return true;
    case Announcer::Scratch: return false;
    case Announcer::Tile: return operandStart == tensor.start;
    default:
      return operandStart == tensor.start || Range{tensor.start, tensor.bounds.end}.contains(operandStart);
  }
}

// An operand belongs to the tensor that it starts in. If several overlap there, the longest counts.
const Tensor* homeOf(const Touch& touch, std::span<const Tensor> tensors) {
  const Address start = touch.operand->start;
  const auto offset = static_cast<i64>(start.offset);
  const Tensor* home = nullptr;
  for (const Tensor& tensor : tensors) {
    if (tensor.space != start.space || !touch.buffer->bounds.contains(tensor.bounds.begin)) continue;
    if (!claims(tensor, offset)) continue;
    if (home == nullptr || tensor.bounds.end > home->bounds.end) home = &tensor;
  }
  return home;
}

// Instructions move whole units of their buffer. A vector instruction also computes on the rest of a repeat.
i64 slackOfTile(const Actor& actor, const Touch& touch, const Tensor& tile) {
  constexpr i64 kTableUnitBytes = 128;
  if (tile.space == Space::UB && touch.mode() == Mode::Read && actor.pipe == Pipe::V)
    return kBytesOfRepeat - 1;
  if (actor.pipe == Pipe::S) return 0;
  const i64 unit = tile.space == Space::FB ? kTableUnitBytes : usualAlignment(tile.space);
  return -tile.bounds.size() & (unit - 1);
}

bool overruns(const Actor& actor, const Touch& touch, const Tensor& tensor) {
  const Range span = touch.region.span();
  if (tensor.by == Announcer::Element) return !tensor.bounds.contains(span);
  if (touch.operand->demand == Demand::InRegister && (!tensor.holdsLoads || tensor.by == Announcer::Tile))
    return false;
  const bool pointsAnywhere = tensor.by == Announcer::Pointer || tensor.by == Announcer::Array;
  if ((pointsAnywhere || tensor.start < tensor.bounds.begin) && span.begin < tensor.bounds.begin) return true;
  // Reading a fractal's padding does no harm.
  if (touch.operand->role == Role::Touched && touch.mode() == Mode::Read) return false;
  if (tensor.by == Announcer::Tile) return span.end > tensor.bounds.end + slackOfTile(actor, touch, tensor);
  // High-level calls compare to the end of a repeat too, and ignore those results.
  if (touch.operand->roundedUp) return span.end >= tensor.bounds.end + kBytesOfRepeat;
  // On chip the rest of the last block is nobody else's. In GM it may only be read.
  const i64 slack = tensor.space != Space::GM    ? -tensor.bounds.end & (kBlockBytes - 1)
                    : touch.mode() == Mode::Read ? kBlockBytes - 1
                                                 : 0;
  return span.end > tensor.bounds.end + slack;
}

// PTO's functions take only the start of a scratch tile, and kernels leave room behind it.
bool spillsIntoFreeSpace(const Actor& actor, const Touch& touch, const Tensor& tile,
                         const TensorOrigins& others) {
  const Range span = touch.region.span();
  return tile.by == Announcer::Tile && actor.pipe == Pipe::V && span.begin >= tile.bounds.begin &&
         others.remembersAll() &&
         !others.someTensorMeets(tile.space, {std::max(span.begin, tile.bounds.end), span.end});
}

bool isInWrongPhase(const Actor& actor, const Touch& touch, const QueueBuffer& buffer) {
  if (buffer.phase != Phase::Queued) return buffer.phase == Phase::Free;
  // Those who filled a buffer may still read it while it is queued.
  const bool byProducer = buffer.fromVector && (actor.pipe == Pipe::V || actor.pipe == Pipe::S);
  return !byProducer || touch.mode() != Mode::Read;
}

// Where a call's scratch space lies inside one of its tensors, only an operand at its very start is taken for
// it.
bool isScratch(const Touch& touch, std::span<const Tensor> tensors) {
  const i64 start = startOf(touch.operand->start);
  const Tensor* home = homeOf(touch, tensors);
  if (home != nullptr && home->start == start && (home == tensors.data() || touch.mode() == Mode::Read))
    return false;
  return std::ranges::any_of(tensors, [&](const Tensor& space) {
    return space.by == Announcer::Scratch &&
           (home != nullptr ? space.start == start : space.bounds.contains(start));
  });
}

// One call may overrun a tile with many instructions, and the tile library's frames count as the user's. So
// they fold at the call where their stack parts from that of the tile.
FindingKey keyOfTileOverrun(const Stacks& stacks, StackId access, StackId tile) {
  if (tile == kNoStack) return {Kind::OutOfBounds, access};
  StackId call = access;
  for (StackId other = tile; access != other;) {
    if (access > other) {
      call = std::exchange(access, stacks.callersOf(access));
    } else {
      other = stacks.callersOf(other);
    }
  }
  return {Kind::OutOfBounds, call, tile};
}

void clipToTensors(const MemoryEvent& event, std::span<const Tensor> tensors, TensorChecker::PerCore& core) {
  core.overran = event.actor.epoch;
  core.regionsWithin.clear();
  std::vector<const Touch*> origins;
  for (const Touch& touch : event.touches) {
    const Tensor* home = homeOf(touch, tensors);
    const bool cut = home != nullptr && overruns(event.actor, touch, *home);
    touch.region.clip(cut ? home->bounds : touch.region.span(), [&](const Region& part) {
      core.regionsWithin.push_back(part);
      origins.push_back(&touch);
    });
  }
  for (size_t i = 0; i < origins.size(); ++i)
    core.within.push_back({origins[i]->buffer, origins[i]->operand, core.regionsWithin[i]});
}

std::optional<Tensor> tensorOf(const TensorOperand& operand, const TensorChecker::PerCore& core) {
  const auto origin = core.origins.find(operand);
  if (!origin) return std::nullopt;
  const Space space = operand.address.space;
  const Range bounds{std::min(origin->bounds.begin, origin->bufferEnd),
                     std::min(origin->bounds.end, origin->bufferEnd)};
  return {{space, startOf(operand.address), bounds, bounds != origin->bounds, operand.by, origin->stack,
           space == Space::GM ? QueueBuffer{} : core.queues.stateOf(operand.buffer)}};
}

}  // namespace

void TensorChecker::on(const Issued<TensorOperand>& event, PerCore& core) const {
  const TensorOperand& operand = event.record;
  if (operand.by == Announcer::Pointer || operand.by == Announcer::Array) return notePointer(event, core);
  if (operand.first || core.operands.size() == kMaxOperands) core.operands.clear();
  if (operand.by != Announcer::Scratch) {
    core.call = event.actor.stack;
    core.atAccess = operand.by == Announcer::Element || operand.by == Announcer::Tile;
  }
  if (operand.by == Announcer::Library) {
    // The library announces from a helper of the call.
    const Stacks& stacks = context_->verdict.stacks;
    const StackId helper = stacks.callersOf(event.actor.stack);
    core.call = stacks.top(helper).library ? stacks.callersOf(helper) : helper;
  }
  if (const std::optional<Tensor> tensor = tensorOf(operand, core)) core.operands.push_back(*tensor);
}

// A library also takes pointers to its own scratch space, which has no firm bounds.
void TensorChecker::notePointer(const Issued<TensorOperand>& event, PerCore& core) const {
  const TensorOperand& operand = event.record;
  const i64 start = startOf(operand.address);
  const bool known = operand.by == Announcer::Pointer || operand.size != 0;
  core.pointedAt = known ? event.actor.stack : kNoStack;
  core.pointed.clear();
  if (!known) return;
  if (!core.operands.empty() && !core.atAccess && insideCall(event.actor.stack, core)) {
    for (Tensor tensor : core.operands) {
      if (tensor.space != operand.address.space || !claims(tensor, start)) continue;
      tensor.by = operand.by;
      core.pointed.push_back(tensor);
    }
  } else if (const std::optional<Tensor> tensor = tensorOf(operand, core)) {
    core.pointed.emplace_back(*tensor).holdsLoads = false;
  }
}

// A macro can put other instructions at the very place of the call. Only operator() has its access there.
bool TensorChecker::insideCall(StackId stack, const PerCore& core) const {
  if (stack == core.call) return core.atAccess;
  while (stack > core.call) stack = context_->verdict.stacks.callersOf(stack);
  return stack == core.call;
}

bool TensorChecker::isFaulty(MemoryEvent event, PerCore& core) const {
  const auto held = core.held.extract(event.actor.epoch);
  if (event.faulty || event.clocks == nullptr) return event.faulty;
  std::span<const Tensor> tensors;
  if (held || core.latest == event.actor.epoch) tensors = held ? held.mapped() : core.tensorsOfLatest();
  if (misuses(event, tensors, core.origins)) {
    clipToTensors(event, tensors, core);
    return true;
  }
  if (!core.scratch.empty() || (!tensors.empty() && tensors.back().by == Announcer::Scratch))
    followScratch(event, tensors, core);
  return false;
}

// Scratch space may lie in a tensor, as long as nothing reads what the tensor held before.
void TensorChecker::followScratch(const MemoryEvent& event, std::span<const Tensor> tensors,
                                  PerCore& core) const {
  for (const bool writes : {false, true}) {
    for (const Touch& touch : event.touches) {
      if (touch.buffer->space != Space::UB || writes == (touch.mode() == Mode::Read)) continue;
      const Range span = touch.region.span();
      if (isScratch(touch, tensors)) {
        if (writes && touch.region.dense() && core.origins.someTensorMeets(Space::UB, span))
          core.scratch.add(span, event.actor);
      } else if (writes) {
        core.scratch.forget(span);
      } else if (const auto lost = core.scratch.meeting(touch.region);
                 lost && homeOf(touch, tensors) != nullptr) {
        context_->reportPair(event.actor, lost->actor, [&] {
          return fault::LostToScratch{context_->verdict.stacks, context_->siteOf(event.actor, "read", span),
                                      context_->siteOf(lost->actor, "write"), lost->bytes};
        });
        core.scratch.forget(span);
      }
    }
  }
}

bool TensorChecker::misuses(const MemoryEvent& event, std::span<const Tensor> tensors,
                            const TensorOrigins& origins) const {
  const Actor& actor = event.actor;
  for (const Touch& touch : event.touches) {
    const Tensor* tensor = homeOf(touch, tensors);
    if (tensor == nullptr) continue;
    const QueueBuffer& buffer = tensor->buffer;
    const bool wrongPhase = isInWrongPhase(actor, touch, buffer);
    if (!wrongPhase && !overruns(actor, touch, *tensor)) continue;
    if (actor.traits.unchecked) return true;
    const Kind kind = !wrongPhase                   ? Kind::OutOfBounds
                      : buffer.phase == Phase::Free ? Kind::UseAfterFree
                                                    : Kind::InvalidOperand;
    const bool tile = tensor->by == Announcer::Tile;
    const bool spills = spillsIntoFreeSpace(actor, touch, *tensor, origins);
    FindingKey key = tile ? keyOfTileOverrun(context_->verdict.stacks, actor.stack, tensor->allocatedAt)
                          : FindingKey{kind, actor.stack};
    key.aspect = spills ? 1 : 0;
    context_->add(key, [&] {
      return fault::TensorMisuse{
          kind,           context_->siteOf(actor, nounOf(touch.mode()), touch.region.span()),
          touch.mode(),   tensor->space,
          tensor->bounds, {context_->verdict.stacks, tensor->allocatedAt, buffer.phase, buffer.since},
          tile,           tensor->cutByBuffer,
          spills,         tensor->by == Announcer::Array};
    });
    if (!spills) return true;
  }
  return false;
}

}  // namespace npusan
