// Registers that the next kernel expects at their defaults, and inherits as this one leaves them.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/findings/diagnostics/flags.h"

namespace npusan {

class StateLeakChecker {
 public:
  // The last instruction to move a piece of state, if that left it away from its default.
  struct Setting {
    Actor setter;
    u64 value;
    // The nearest instructions that work on memory.
    StackId before;
    std::optional<StackId> after;
  };
  struct PerCore {
    std::array<std::optional<Setting>, kEnumSize<fault::KernelState>> unrestored;
    StackId latest = kNoStack;  // to work on memory
    bool justSet = false;       // since then
  };

  explicit StateLeakChecker(const CheckerInputs& inputs) : context_(&inputs.context) {}

  static void on(const Issued<SetRegister>& event, PerCore& core);
  [[gnu::always_inline]] static void on(const AccessIssued& event, PerCore& core) {
    if (event.actor.pipe == Pipe::S) return;
    core.latest = event.actor.stack;
    if (core.justSet) noteFollower(core);
  }
  void on(const CoreEnded& event, const PerCore& core) const;

 private:
  static void noteFollower(PerCore& core);
  bool wasAskedFor(const Setting& setting) const;

  const LaunchContext* context_;
};

}  // namespace npusan
