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
  };
  using PerCore = std::array<std::optional<Setting>, kEnumSize<fault::KernelState>>;

  explicit StateLeakChecker(const CheckerInputs& inputs) : context_(&inputs.context) {}

  static void on(const Issued<SetRegister>& event, PerCore& unrestored);
  void on(const CoreEnded& event, const PerCore& unrestored) const;

 private:
  const LaunchContext* context_;
};

}  // namespace npusan
