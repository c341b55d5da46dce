#include "host_analyzer/checkers/queues.h"

namespace npusan {

void Queues::apply(const LaunchContext& context, const Actor& actor, const QueueEvent& event) {
  switch (event.op) {
    case QueueOp::Init:
    case QueueOp::Untracked:
      // After TPipe::Reset, a free buffer's handle may come back as any other's.
      std::erase_if(buffers_, [&](const auto& entry) {
        return entry.second.queue == event.queue || entry.second.phase == Phase::Free;
      });
      lengths_.erase(event.queue);
      if (event.op == QueueOp::Init && event.queue != 0) lengths_[event.queue] = 0;
      return;
    case QueueOp::Starve: starved_ = true; return reportStarved(context, actor, event.queue);
    case QueueOp::Take: return count(context, actor, event);
    case QueueOp::Enqueue: count(context, actor, event); [[fallthrough]];
    default: return move(context, actor, event);
  }
}

void Queues::count(const LaunchContext& context, const Actor& actor, const QueueEvent& event) {
  const auto known = lengths_.find(event.queue);
  if (known == lengths_.end() || event.depth == 0) return;
  u32& length = known->second;
  if (event.op == QueueOp::Enqueue ? length++ < event.depth : length-- > 0) return;
  if (event.op == QueueOp::Take || stateOf(event.buffer).phase == Phase::Held)
    context.report(actor, [&] {
      return fault::QueueLength{event.op, context.nameOfCore(actor.core), actor.stack, event.depth,
                                context.userFrameOf(actor)};
    });
  lengths_.erase(known);
}

void Queues::move(const LaunchContext& context, const Actor& actor, const QueueEvent& event) {
  if (event.buffer == 0) return;
  QueueBuffer& buffer = buffers_[event.buffer];
  const Phase next = event.op == QueueOp::Enqueue ? Phase::Queued
                     : event.op == QueueOp::Free  ? Phase::Free
                                                  : Phase::Held;
  if (next != Phase::Held && buffer.phase != Phase::Held && !actor.traits.unchecked) {
    context.add({fault::kindOfNotHeld(event.op, buffer.phase), actor.stack}, [&] {
      return fault::BufferNotHeld{event.op,
                                  context.nameOfCore(actor.core),
                                  actor.stack,
                                  {context.verdict.stacks, buffer.allocatedAt, buffer.phase, buffer.since}};
    });
  }
  buffer = {next, event.fromVector, event.queue, actor.stack,
            event.op == QueueOp::Allocate ? actor.stack : buffer.allocatedAt};
}

void Queues::reportStarved(const LaunchContext& context, const Actor& actor, Handle queue) const {
  context.report(actor, [&] {
    const auto inUse = std::ranges::find_if(buffers_, [queue](const auto& entry) {
      return entry.second.queue == queue && entry.second.allocatedAt != kNoStack;
    });
    return fault::QueueStarved{context.nameOfCore(actor.core), actor.stack,
                               inUse != buffers_.end() ? inUse->second.allocatedAt : kNoStack,
                               context.userFrameOf(actor)};
  });
}

}  // namespace npusan
