// A kernel's loop soon touches an on-chip buffer in the same way in every turn. Each access of such a cycle
// conflicts with the same few before it, so it is held only against those, and the history is left alone
// until the cycle ends. Whatever came before the cycle was found ordered in its first turns, and clocks never
// go back.
#pragma once

#include <functional>

#include "host_analyzer/shadow/series.h"

namespace npusan {

class Cycle {
 public:
  struct Access {
    Actor actor;
    Manner manner;
    bool inPlace;  // it is a read, and the instruction may write the same bytes
    Region region;
  };
  // Whether two accesses of one core need no synchronisation.
  using Rule = std::function<bool(const Access& later, const Access& earlier)>;

  // Takes an access if it is the next in the cycle, and all that it conflicts with is complete.
  [[gnu::always_inline]] bool follow(const Actor& actor, const Manner& manner, bool inPlace,
                                     const Region& region, const CoreEpochs& known) {
    Step* step = next_;
    if (step == nullptr || !step->is(actor, manner, inPlace, region) ||
        step->sameEpoch != (actor.epoch == epoch_))
      return false;
    for (const Conflict& conflict : std::span(step->conflicts.data(), step->conflictCount)) {
      if (known[conflict.queue] < steps_[conflict.step].actor.epoch) return false;
    }
    epoch_ = step->actor.epoch = actor.epoch;
    next_ = step == &steps_.back() ? steps_.data() : step + 1;
    ++followed_;
    return true;
  }

  // Each access that follow() has not taken ends the cycle. This visits, in their order, the latest of the
  // accesses that it has taken, which stand in for the others.
  bool running() const { return next_ != nullptr; }
  void leave(const std::function<void(const Access&)>& visit);

  // Then, unless it is resting, it learns from an access that has been found ordered for a lasting reason.
  // Any other makes it start again.
  bool rests() { return rest_ > 0 && rest_-- > 0; }
  void learn(const Access& access, const Rule& needsNoOrder);
  void restart() { steps_.clear(); }

 private:
  // It looks for a cycle in ever longer stretches, and rests if that has not paid.
  static constexpr u32 kShortestWatch = 32;
  static constexpr u32 kLongestWatch = 512;
  static constexpr u32 kRest = 16 * kLongestWatch;

  struct Conflict {
    u16 step;
    u16 queue;
  };
  struct Step : Access {
    bool sameEpoch;  // as the step before
    u8 conflictCount = 0;
    std::array<Conflict, kQueues> conflicts{};  // the nearest on each queue

    [[gnu::always_inline]] bool is(const Actor& by, const Manner& how, bool within,
                                   const Region& bytes) const {
      return region.span() == bytes.span() && actor.core == by.core && actor.sameInstruction(by) &&
             manner.sameManner(how) && inPlace == within && region.sameShape(bytes);
    }
  };

  size_t shortestPeriod() const;
  void findConflicts(size_t index, const Rule& needsNoOrder);
  void watchLonger();

  std::vector<Step> steps_;
  Step* next_ = nullptr;
  u64 followed_ = 0;
  Epoch epoch_ = 0;  // of the latest step
  u32 watch_ = kShortestWatch;
  u32 rest_ = kShortestWatch / 2;
};

}  // namespace npusan
