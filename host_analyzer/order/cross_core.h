// Signals between the cores of a launch: the hardware's counters, and the library's software
// synchronisation, which npusan follows by its markers and not by its polling.
#pragma once

#include <deque>
#include <map>

#include "host_analyzer/order/clock.h"
#include "host_analyzer/order/launch_context.h"
#include "recorder/records/cross_core.h"

namespace npusan {

class CrossCore {
 public:
  explicit CrossCore(const LaunchContext& context) : context_(&context) {}

  // `done` is what the signal vouches for. A wait returns false if it must go on waiting.
  void signal(const Actor& actor, const CrossCoreSignal& signal, const Clock& done);
  bool tryWait(const Actor& actor, const CrossCoreWait& wait, Clock& known);

  // Both markers come with a PIPE_ALL, which the caller has applied.
  void enter(const Actor& actor, const SoftSync& sync, const Clock& done);
  bool tryLeave(const Actor& actor, const SoftSync& sync, Clock& known);

  // A receiver learns all that has been sent to the mailbox, whichever message it then finds.
  void pass(const MessageMark& mark, const Clock& done, Clock& known);

  // Cores that a signal has reached since the last call.
  std::vector<u32> takeWoken() { return std::exchange(woken_, {}); }

  // The first signal for which cores of several blocks wait, so that these must be on the chip together.
  const std::optional<Actor>& firstBarrier() const { return firstBarrier_; }

  // Reports signals that the next kernel would inherit.
  void finish() const;

  // For explaining a deadlock: a round that would release this wait, if one has begun.
  struct Unfinished {
    Actor signalled;
    u32 missingCore;
  };
  std::optional<Unfinished> unfinishedRoundFor(u32 core, const CrossCoreWait& wait) const;

 private:
  static constexpr size_t kCounterLimit = 15;

  struct Signal {
    Clock done;
    Actor sender;
  };

  // Signals in no finished round yet.
  struct Rounds {
    CrossCoreRoute route;
    std::map<u32, std::deque<Signal>> bySender;
  };

  struct Arrival {
    SharedEpochs done;
    Actor sender;
  };

  struct Counter {
    std::deque<Arrival> arrivals;
    u64 arrived = 0;
    std::deque<Moment> waits;  // those that no arrival has been checked against yet
    bool overflowed = false;
  };

  void send(const Actor& actor, const CrossCoreRoute& route, const Clock& done);
  void deliver(u32 core, u32 id, const Arrival& arrival);
  bool tryTake(const Actor& actor, u32 id, Clock& known);
  CrossCoreRoute routeOfSyncAll(const SoftSync& sync) const;
  template <class Fault, class... Facts>
  void reportMisuse(const Actor& sender, const Facts&... facts) const;

  const LaunchContext* context_;
  std::map<u64, Rounds> rounds_;
  std::map<std::pair<u32, u32>, Counter> counters_;                // by core and id
  std::map<std::pair<i32, i32>, std::deque<SharedEpochs>> slots_;  // of IBSet, by block and event
  std::map<std::pair<i32, i32>, std::vector<u32>> slotWaiters_;
  std::map<std::pair<u64, u16>, SharedEpochs> mailboxes_;
  std::vector<u32> woken_;
  std::optional<Actor> firstBarrier_;
};

}  // namespace npusan
