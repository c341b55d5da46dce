// Logical time: each step starts as soon as all that it follows have ended.
#pragma once

#include <utility>
#include <vector>

#include "recorder/base/reflection.h"

namespace npusan::timeline {

using StepId = u32;
constexpr StepId kNoStep = ~0U;
using Ticks = u64;

class Precedence {
 public:
  StepId add(Ticks length, StepId after = kNoStep);
  void resize(StepId step, Ticks length) { steps_[step].length = length; }
  // Does nothing if `before` is kNoStep.
  void order(StepId before, StepId after);

  // Gives each step its start, and returns when the last one ends. Where waits form a circle, as in a
  // deadlock, a step stops waiting for those that were added after it.
  Ticks solve();

  Ticks start(StepId step) const { return steps_[step].start; }
  Ticks end(StepId step) const { return steps_[step].start + steps_[step].length; }

 private:
  struct Span {
    Ticks start;
    Ticks length;
  };

  std::vector<Span> steps_;
  std::vector<std::pair<StepId, StepId>> edges_;
};

}  // namespace npusan::timeline
