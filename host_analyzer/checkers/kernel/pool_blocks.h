// Holds a kernel's accesses to the blocks of a pool, and notes the bytes that it uses.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class PoolBlockChecker {
 public:
  explicit PoolBlockChecker(const CheckerInputs& inputs)
      : context_(&inputs.context), allocations_(&inputs.memory.allocations()) {}

  [[gnu::always_inline]] void on(MemoryEvent& event) const {
    if (!allocations_->watched() || event.faulty) [[likely]]
      return;
    for (const Touch& touch : event.touches) event.faulty |= trespasses(event.actor, touch);
  }
  void on(TurnsProposed& turns) const { turns.refused |= allocations_->watched(); }

 private:
  bool trespasses(const Actor& actor, const Touch& touch) const;

  const LaunchContext* context_;
  const Allocations* allocations_;
};

}  // namespace npusan
