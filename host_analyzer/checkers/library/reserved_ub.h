// Only Ascend C may use its scratch space in the reserved part of UB.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {

class ReservedUbChecker {
 public:
  explicit ReservedUbChecker(const CheckerInputs& inputs)
      : context_(&inputs.context), memory_(&inputs.memory) {}

  [[gnu::always_inline]] void on(MemoryEvent& event) const {
    if (context_->ubScratch != 0 && !event.faulty) event.faulty = trespasses(event);
  }

 private:
  bool trespasses(MemoryEvent event) const {
    const Actor& actor = event.actor;
    const auto touch = std::ranges::find_if(
        event.touches, [this](const Touch& it) { return memory_->startsInScratch(*it.operand); });
    if (touch == event.touches.end() || actor.traits.unchecked ||
        (context_->verdict.stacks.top(actor.stack).library && actor.party.isThread == 0))
      return false;
    const u32 owner = context_->shape.resolve(actor.core, touch->operand->owner);
    context_->add({Kind::OutOfBounds, actor.stack}, [&] {
      return fault::StrayAccess{context_->siteOf(actor, nounOf(touch->mode())), touch->mode(), Space::UB,
                                touch->region.span(), memory_->onChip(owner, Space::UB)};
    });
    return true;
  }

  const LaunchContext* context_;
  LaunchMemory* memory_;
};

}  // namespace npusan
