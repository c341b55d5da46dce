// Says in the report that code ran which its author has taken out of the checks.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class Exemptions {
 public:
  explicit Exemptions(const CheckerInputs& inputs) : context_(&inputs.context) {}

  [[gnu::always_inline]] void on(const MemoryEvent& event) {
    if (event.actor.traits.unchecked && !std::exchange(noted_, true)) [[unlikely]]
      warn();
  }

 private:
  [[gnu::cold]] void warn() const {
    context_->verdict.noteWarning(fmt::format(
        "{} ran code that is marked no_sanitize, whose faults are not reported", context_->kernel));
  }

  const LaunchContext* context_;
  bool noted_ = false;
};

}  // namespace npusan
