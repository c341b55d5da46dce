// Numbers that wrap on their way to an instruction, and calls that break a rule of their library.
#pragma once

#include <set>

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class ContractChecker {
 public:
  struct Doubt {
    Narrowing narrowing;
    StackId convertedAt;
    std::vector<Access> tried;
  };
  struct PerCore {
    std::vector<Doubt> doubts;  // about the next instruction
    std::set<Epoch> wrapped;    // instructions that have been reported, and have not started yet
    bool callHasIssued = false;
  };

  explicit ContractChecker(const CheckerInputs& inputs) : context_(&inputs.context) {}

  static void on(const Issued<Narrowing>& event, PerCore& core);
  static void on(const Tried& event, PerCore& core) {
    if (!core.doubts.empty()) core.doubts.back().tried = event.footprint.accesses;
  }
  [[gnu::always_inline]] void on(const FootprintKnown& event, PerCore& core) const {
    core.callHasIssued |= event.actor.pipe == Pipe::V;
    if (!core.doubts.empty()) settleDoubts(event, core);
  }
  [[gnu::always_inline]] static void on(MemoryEvent& event, PerCore& core) {
    if (!core.wrapped.empty() && core.wrapped.erase(event.actor.epoch) != 0) event.faulty = true;
  }

  static void on(const Issued<TensorOperand>& event, PerCore& core) {
    core.callHasIssued &= !event.record.first;
  }
  static void on(const Issued<VectorFunction>& /*event*/, PerCore& core) { core.callHasIssued = true; }
  static void on(const Issued<Unmodelled>& /*event*/, PerCore& core) { core.callHasIssued = true; }
  void on(const Issued<RuleInDoubt>& event, const PerCore& core) const;
  void on(const Issued<BufferCarved>& event) const;

 private:
  void settleDoubts(const FootprintKnown& event, PerCore& core) const;
  bool isBroken(const Issued<RuleInDoubt>& event, const PerCore& core) const;

  const LaunchContext* context_;
};

}  // namespace npusan
