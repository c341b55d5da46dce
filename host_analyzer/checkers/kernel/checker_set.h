// Hands each event to the checkers that want it, in turn. That is settled at compile time, as a launch has
// millions of events.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

template <class... Checkers>
class CheckerSet {
  template <class Checker>
  struct CoreSlot {};
  template <class Checker>
    requires requires { typename Checker::PerCore; }
  struct CoreSlot<Checker> {
    typename Checker::PerCore state;
  };

 public:
  struct PerCore : CoreSlot<Checkers>... {};

  explicit CheckerSet(const CheckerInputs& inputs) : checkers_(inputs) {}

  template <class Event>
  [[gnu::always_inline]] void tell(Event&& event, PerCore& core) {
    (tellOne<Checkers>(event, core), ...);
  }
  template <class... Chosen, class Event>
  void tellOnly(Event&& event, PerCore& core) {
    (tellOne<Chosen>(event, core), ...);
  }
  // For the events of the whole launch.
  template <class Event>
  void tell(const Event& event) {
    struct {
    } noCore;
    (tellOne<Checkers>(event, noCore), ...);
  }

 private:
  template <class Checker>
  struct Slot {
    explicit Slot(const CheckerInputs& inputs) : checker(inputs) {}
    Checker checker;
  };
  struct Slots : Slot<Checkers>... {
    explicit Slots(const CheckerInputs& inputs) : Slot<Checkers>(inputs)... {}
  };

  template <class Checker, class Event, class Core>
  [[gnu::always_inline]] void tellOne(Event& event, Core& core) {
    Checker& checker = static_cast<Slot<Checker>&>(checkers_).checker;
    if constexpr (requires { checker.on(event, static_cast<CoreSlot<Checker>&>(core).state); }) {
      checker.on(event, static_cast<CoreSlot<Checker>&>(core).state);
    } else if constexpr (requires { checker.on(event); }) {
      checker.on(event);
    }
  }

  Slots checkers_;
};

}  // namespace npusan
