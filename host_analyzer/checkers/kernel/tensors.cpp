#include "host_analyzer/checkers/kernel/tensors.h"

namespace npusan {
namespace {

constexpr size_t kMaxOperands = 16;

// An operand belongs to the tensor that it starts in. If several overlap there, the longest counts.
const Tensor* homeOf(const Touch& touch, std::span<const Tensor> tensors) {
  const Address start = touch.operand->start;
  const auto offset = static_cast<i64>(start.offset);
  const Tensor* home = nullptr;
  for (const Tensor& tensor : tensors) {
    if (tensor.space != start.space || !touch.buffer->bounds.contains(tensor.bounds.begin)) continue;
    if (!tensor.element && offset != tensor.start && !Range{tensor.start, tensor.bounds.end}.contains(offset))
      continue;
    if (home == nullptr || tensor.bounds.end > home->bounds.end) home = &tensor;
  }
  return home;
}

bool overruns(const Touch& touch, const Tensor& tensor) {
  const Range span = touch.region.span();
  if (tensor.element) return !tensor.bounds.contains(span);
  // Reading a fractal's padding does no harm.
  if (touch.operand->role == Role::Touched && touch.mode() == Mode::Read) return false;
  // On chip the rest of the last block is nobody else's. In GM it may only be read.
  const i64 slack = tensor.space != Space::GM    ? -tensor.bounds.end & (kBlockBytes - 1)
                    : touch.mode() == Mode::Read ? kBlockBytes - 1
                                                 : 0;
  return span.end > tensor.bounds.end + slack;
}

bool isInWrongPhase(const Actor& actor, const Touch& touch, const QueueBuffer& buffer) {
  if (buffer.phase != Phase::Queued) return buffer.phase == Phase::Free;
  // Those who filled a buffer may still read it while it is queued.
  const bool byProducer = buffer.fromVector && (actor.pipe == Pipe::V || actor.pipe == Pipe::S);
  return !byProducer || touch.mode() != Mode::Read;
}

}  // namespace

void TensorChecker::on(const Issued<TensorOperand>& event, PerCore& core) const {
  const TensorOperand& operand = event.record;
  if (operand.first || core.operands.size() == kMaxOperands) core.operands.clear();
  core.call = event.actor.stack;
  core.atElement = operand.by == Announcer::Element;
  if (operand.by == Announcer::Library) {
    // The library announces from a helper of the call.
    const Stacks& stacks = context_->verdict.stacks;
    const StackId helper = stacks.callersOf(event.actor.stack);
    core.call = stacks.top(helper).library ? stacks.callersOf(helper) : helper;
  }
  const Space space = operand.address.space;
  if (const auto origin = core.origins.find(operand)) {
    core.operands.push_back({space, startOf(operand.address), origin->bounds, core.atElement, origin->stack,
                             space == Space::GM ? QueueBuffer{} : core.queues.stateOf(operand.buffer)});
  }
}

// A macro can put other instructions at the very place of the call. Only operator() has its access there.
bool TensorChecker::insideCall(StackId stack, const PerCore& core) const {
  if (stack == core.call) return core.atElement;
  while (stack > core.call) stack = context_->verdict.stacks.callersOf(stack);
  return stack == core.call;
}

bool TensorChecker::isFaulty(MemoryEvent event, PerCore& core) const {
  const auto held = core.held.extract(event.actor.epoch);
  if (event.faulty || event.clocks == nullptr) return event.faulty;
  return held ? misuses(event, held.mapped())
              : core.latest == event.actor.epoch && misuses(event, core.operands);
}

bool TensorChecker::misuses(const MemoryEvent& event, std::span<const Tensor> tensors) const {
  const Actor& actor = event.actor;
  for (const Touch& touch : event.touches) {
    const Tensor* tensor = homeOf(touch, tensors);
    if (tensor == nullptr) continue;
    const QueueBuffer& buffer = tensor->buffer;
    const bool wrongPhase = isInWrongPhase(actor, touch, buffer);
    if (!wrongPhase && !overruns(touch, *tensor)) continue;
    if (actor.traits.unchecked) return true;
    const Kind kind = !wrongPhase                   ? Kind::OutOfBounds
                      : buffer.phase == Phase::Free ? Kind::UseAfterFree
                                                    : Kind::InvalidOperand;
    context_->add({kind, actor.stack}, [&] {
      return fault::TensorMisuse{
          kind,           context_->siteOf(actor, nounOf(touch.mode()), touch.region.span()),
          touch.mode(),   tensor->space,
          tensor->bounds, {context_->verdict.stacks, tensor->allocatedAt, buffer.phase, buffer.since}};
    });
    return true;
  }
  return false;
}

}  // namespace npusan
