// Holds the instructions of a library call to the tensors that the call was given.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/checkers/queues.h"
#include "host_analyzer/checkers/tensor_origins.h"

namespace npusan {

// A tensor operand, as it was when its call began.
struct Tensor {
  Space space;
  i64 start;
  Range bounds;  // a slice may start past their end
  bool element;  // the call accesses one element of it, wherever that lies
  StackId allocatedAt;
  QueueBuffer buffer;
};

class TensorChecker {
 public:
  struct PerCore {
    Queues queues;
    TensorOrigins origins;
    // The call whose tensors were announced last.
    StackId call = kNoStack;
    bool atElement = false;
    std::vector<Tensor> operands;
    std::map<Epoch, std::vector<Tensor>> held;  // of the instructions that have not started yet
    Epoch latest = 0;                           // the instruction that `operands` belong to
  };

  explicit TensorChecker(const CheckerInputs& inputs)
      : context_(&inputs.context), reportsDeadlocks_(inputs.options.has(Tool::synccheck)) {}

  static void on(const Issued<TensorOrigin>& event, PerCore& core) {
    core.origins.add(event.record, event.actor.stack);
  }
  void on(const Issued<QueueEvent>& event, PerCore& core) const {
    core.queues.apply(*context_, event.actor, event.record);
  }
  // This trap is npusan's way out of a deadlock that has been reported.
  void on(Issued<Trap>& event, const PerCore& core) const {
    event.dropped |= core.queues.starved() && reportsDeadlocks_;
  }
  void on(const Issued<TensorOperand>& event, PerCore& core) const;

  [[gnu::always_inline]] void on(const AccessIssued& event, PerCore& core) const {
    if (core.operands.empty()) return;
    if (!insideCall(event.actor.stack, core)) core.operands.clear();
    core.latest = event.actor.epoch;
  }
  static void on(const AccessHeld& event, PerCore& core) {
    if (!core.operands.empty()) core.held.emplace(event.actor.epoch, core.operands);
  }
  [[gnu::always_inline]] void on(MemoryEvent& event, PerCore& core) const {
    if (core.latest == event.actor.epoch || !core.held.empty()) event.faulty = isFaulty(event, core);
  }

 private:
  bool insideCall(StackId stack, const PerCore& core) const;
  bool isFaulty(MemoryEvent event, PerCore& core) const;
  bool misuses(const MemoryEvent& event, std::span<const Tensor> tensors) const;

  const LaunchContext* context_;
  bool reportsDeadlocks_;
};

}  // namespace npusan
