// Holds the instructions of an Ascend C call to the tensors that the call was given.
#pragma once

#include "host_analyzer/checkers/queues.h"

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

// Follows one core's tensors in program order.
class TensorTracker {
 public:
  explicit TensorTracker(const Scene& scene) : stacks_(&scene.verdict.stacks), queues_(scene) {}

  void add(const Actor& actor, const TensorOrigin& origin);
  // Adds to the operands of the current call, or begins a new one.
  void announce(const Actor& actor, const TensorOperand& operand, std::vector<Tensor>& operands);
  // Whether an instruction belongs to the call whose tensors were announced last.
  bool insideCall(StackId stack) const;

  QueueChecker& queues() { return queues_; }

 private:
  struct Origin {
    Space space;
    Range bounds;
    u64 count;
    StackId stack;
  };

  std::optional<Tensor> resolveLocal(const TensorOperand& operand) const;
  std::optional<Tensor> resolveGlobal(const TensorOperand& operand) const;

  const Stacks* stacks_;
  QueueChecker queues_;
  std::vector<Origin> origins_;  // the most recent, oldest first
  i64 forgottenGmEnd_ = 0;
  StackId call_ = kNoStack;
  bool atElement_ = false;
};

// False after a finding.
bool checkTensors(const Scene& scene, const MemoryEvent& event, std::span<const Tensor> tensors);

}  // namespace npusan
