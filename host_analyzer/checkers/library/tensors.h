// Holds the instructions of a library call to the tensors that the call was given, and others to their tiles.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/checkers/queues.h"
#include "host_analyzer/checkers/scratch_writes.h"
#include "host_analyzer/checkers/tensor_origins.h"

namespace npusan {

// A tensor operand, as it was when its call began.
struct Tensor {
  Space space;
  i64 start;
  Range bounds;      // a slice may start outside them
  bool cutByBuffer;  // it claims to be longer
  Announcer by;
  StackId allocatedAt;
  QueueBuffer buffer;
  bool holdsLoads = true;  // a register load may run past its tensor, unless a library call was to stay in it
};

class TensorChecker {
 public:
  struct PerCore {
    Queues queues;
    TensorOrigins origins;
    ScratchWrites scratch;
    // The call whose tensors were announced last.
    StackId call = kNoStack;
    bool atAccess = false;  // the instruction itself is at that place
    std::vector<Tensor> operands;
    // The register transfer at that place has a pointer from this one, if any, which stands in for
    // `operands`.
    std::vector<Tensor> pointed;
    StackId pointedAt = kNoStack;
    Epoch pointerUsedAt = 0;
    std::map<Epoch, std::vector<Tensor>> held;  // of the instructions that have not started yet
    Epoch latest = 0;                           // the instruction that `operands` belong to
    // The last instruction that overran a tensor, and what it touches inside its tensors.
    Epoch overran = 0;
    std::vector<Touch> within;
    std::vector<Region> regionsWithin;

    const std::vector<Tensor>& tensorsOfLatest() const {
      return pointerUsedAt == latest ? pointed : operands;
    }
  };

  explicit TensorChecker(const CheckerInputs& inputs)
      : context_(&inputs.context), reportsDeadlocks_(inputs.options.has(Tool::synccheck)) {}

  static void on(const Issued<TensorOrigin>& event, PerCore& core) {
    core.origins.add(event.record, event.actor.stack);
  }
  void on(const Issued<QueueEvent>& event, PerCore& core) const {
    core.queues.apply(*context_, event.actor, event.record);
    if (!core.scratch.empty() && event.record.op == QueueOp::Allocate)
      core.scratch.forget(core.origins.boundsOfBuffer(event.record.buffer));
  }
  static void on(const Issued<BufferCarved>& event, PerCore& core) {
    core.origins.add(event.record);
    core.scratch.forget(rangeOf(event.record.address, event.record.size));
  }
  // This trap is npusan's way out of a deadlock that has been reported.
  void on(Issued<Trap>& event, const PerCore& core) const {
    event.dropped |= core.queues.starved() && reportsDeadlocks_;
  }
  void on(const Issued<TensorOperand>& event, PerCore& core) const;
  static void on(const Issued<VectorFunction>& /*event*/, PerCore& core) { core.pointedAt = kNoStack; }

  [[gnu::always_inline]] void on(const AccessIssued& event, PerCore& core) const {
    if (core.pointedAt != kNoStack) [[unlikely]] {
      if (core.pointedAt == event.actor.stack && event.actor.pipe == Pipe::V)
        core.latest = core.pointerUsedAt = event.actor.epoch;
    }
    if (core.operands.empty()) return;
    if (!insideCall(event.actor.stack, core)) core.operands.clear();
    core.latest = event.actor.epoch;
  }
  static void on(const AccessHeld& event, PerCore& core) {
    if (core.latest == event.actor.epoch) core.held.emplace(event.actor.epoch, core.tensorsOfLatest());
  }
  [[gnu::always_inline]] void on(MemoryEvent& event, PerCore& core) const {
    if (core.latest != event.actor.epoch && core.held.empty() && core.scratch.empty()) return;
    core.within.clear();
    event.tensors = &core.origins;
    event.faulty = isFaulty(event, core);
    if (core.overran == event.actor.epoch) event.withinTensors = &core.within;
  }
  static void on(TurnsProposed& turns, const PerCore& core) {
    turns.refused |= core.latest >= turns.latestTurn || !core.scratch.empty();
  }

 private:
  void notePointer(const Issued<TensorOperand>& event, PerCore& core) const;
  bool insideCall(StackId stack, const PerCore& core) const;
  bool isFaulty(MemoryEvent event, PerCore& core) const;
  bool misuses(const MemoryEvent& event, std::span<const Tensor> tensors, const TensorOrigins& origins) const;
  void followScratch(const MemoryEvent& event, std::span<const Tensor> tensors, PerCore& core) const;

  const LaunchContext* context_;
  bool reportsDeadlocks_;
};

}  // namespace npusan
