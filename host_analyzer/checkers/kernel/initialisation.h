// Uninitialised data in a kernel. A source that is wholly undefined is reported at once. One that is partly
// undefined is normal (padding), so its state is carried along until it reaches a scalar load or the host.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class InitChecker {
 public:
  explicit InitChecker(const CheckerInputs& inputs);

  [[gnu::always_inline]] void on(const MemoryEvent& event) {
    if (!undefined_->trusted()) return;
    for (const Touch& touch : event.touches) {
      if (touch.mode() != Mode::Write && !touch.buffer->values.allDefined(touch.region)) [[unlikely]]
        return checkUndefined(event);
    }
    for (const Touch& touch : event.touches) {
      if (!givesValues(touch)) continue;
      touch.buffer->values.define(touch.region);
      if (touch.buffer->shared != nullptr) [[unlikely]]
        spread(touch);
    }
  }
  void on(const Issued<StackVariable>& event);
  void on(const UnseenWrite& /*event*/) { undefined_->giveUp(); }
  void on(const OutcomeUnknown& event);
  // A later write may still turn out to race with a read, so findings wait for this.
  void on(const LaunchEnded& event);

 private:
  class Tracer;

  struct Use {
    Actor actor;
    Mode mode;
    MemoryObject object;
    Range span;
    Range undefined;
    bool wholly;
    u64 count;
  };

  static bool givesValues(const Touch& touch) {
    return touch.mode() != Mode::Read && touch.operand->role != Role::Touched;
  }
  // To the other processes that map the buffer.
  static void spread(const Touch& touch);
  void checkUndefined(MemoryEvent event);
  void noteUse(const Actor& actor, std::span<const Touch> operand, bool wholly);
  OriginId originAt(const MemoryEvent& event, const Touch& source);

  const LaunchContext* context_;
  LaunchMemory* memory_;
  UndefinedData* undefined_;
  TaskId task_;
  std::map<std::pair<OriginId, OriginId>, Use> uses_;  // by the read and the origin of its bytes
};

}  // namespace npusan
