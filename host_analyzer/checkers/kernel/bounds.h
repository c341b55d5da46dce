// Checks that need no history: operands, alignment, bounds and lifetimes.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class BoundsChecker {
 public:
  explicit BoundsChecker(const CheckerInputs& inputs) : context_(&inputs.context) {}

  [[gnu::always_inline]] void on(MemoryEvent& event) const {
    if (!event.strays.empty() || !event.violated.empty()) [[unlikely]]
      event.faulty = report(event);
  }
  void on(const Unavailable& event) const;
  void on(const Issued<StackDepth>& event) const;
  void on(Issued<Barrier>& event) const {
    if (event.record.pipe != Pipe::S && event.record.pipe != Pipe::Invalid) return;
    reportBarrier(event.actor);
    event.dropped = true;
  }

 private:
  // Whether it is faulty. One that is only misaligned, or only reads an allocation's padding, is not.
  bool report(MemoryEvent event) const;
  void reportBounds(const Actor& actor, const Stray& stray) const;
  void reportBarrier(const Actor& actor) const;

  const LaunchContext* context_;
};

}  // namespace npusan
