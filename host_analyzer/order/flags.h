// The flags and buffer locks of one core. The k-th set of a flag releases its k-th wait.
#pragma once

#include <list>
#include <map>

#include "host_analyzer/findings/diagnostics/flags.h"
#include "host_analyzer/order/clock.h"
#include "host_analyzer/order/launch_context.h"
#include "recorder/records/mutex.h"

namespace npusan {

using fault::FlagName;

constexpr u32 slotOf(FlagName name) {
  return (queueOf(name.from) * kQueues + queueOf(name.to)) * kEventIds + name.id % kEventIds;
}

class Flags {
 public:
  Flags(const LaunchContext& context, CoreClocks& clocks) : context_(&context), clocks_(&clocks) {}

  // In program order.
  [[gnu::always_inline]] void noteSet(const Actor& actor, FlagName name) {
    Flag& state = flag(name);
    if (state.setLast || state.lastSet.epoch == 0) checkSet(actor, name);
    state.setLast = true;
    state.lastSet = actor;
  }
  void noteWait(FlagName name) { flag(name).setLast = false; }

  // In the order of their queues. A wait returns the set that released it, or null if it must go on waiting.
  [[gnu::always_inline]] void set(const Actor& actor, FlagName name) {
    Flag& state = flag(name);
    Signal& signal = state.pending++ == 0 ? state.oldest : state.later.emplace_back();
    clocks_->copyDone(queueOf(name.from), signal.done);
    signal.setter = actor;
  }
  [[gnu::always_inline]] const Actor* tryWait(FlagName name) {
    Flag& state = flag(name);
    if (state.pending == 0) return nullptr;
    clocks_->known(queueOf(name.to)).join(state.oldest.done);
    if (--state.pending == 0) return &state.oldest.setter;
    released_ = state.oldest.setter;
    state.advance();
    return &released_;
  }

  // A hardware set fires after the next instruction on its pipe that touches its buffer.
  void arm(const Actor& actor, const HardwareFlag& flag) { armed_.emplace_back(actor, flag); }
  bool anyArmed() const { return !armed_.empty(); }
  void fireArmed(Pipe pipe, Space touched);

  // A blocking get_buf waits for the releases that were issued before it, whose number noteLock returns.
  u32 noteLock(const Actor& actor, const BufferLock& lock);
  bool tryLock(const BufferLock& lock, u32 place);

  bool anyMisused() const { return std::ranges::any_of(flags_, &Flag::misused); }

  // Reports what the next kernel would inherit.
  void finish() const;

  // For explaining a deadlock.
  const Actor* lastSetOf(FlagName name) const;

 private:
  struct Signal {
    Clock done;
    Actor setter;
  };

  struct Flag {
    FlagName name;
    // The sets that no wait has taken. There is seldom more than one.
    u32 pending = 0;
    Signal oldest;
    std::list<Signal> later;
    Actor lastSet;
    bool setLast = false;  // in program order
    bool misused = false;

    void advance();
  };

  struct Lock {
    std::optional<std::pair<Actor, BufferLock>> holder;  // in program order
    MutexOrder<Clock> order;
  };

  [[gnu::always_inline]] Flag& flag(FlagName name) {
    const u16 slot = slots_[slotOf(name)];
    return slot != 0 ? flags_[slot - 1] : addFlag(name);
  }
  Flag& addFlag(FlagName name);
  void checkSet(const Actor& actor, FlagName name);
  void checkPipes(const Actor& actor, Flag& state);

  const LaunchContext* context_;
  CoreClocks* clocks_;
  std::array<u16, size_t{kQueues} * kQueues * kEventIds> slots_{};  // 1 + an index into flags_
  std::vector<Flag> flags_;
  std::vector<std::pair<Actor, HardwareFlag>> armed_;
  std::map<u8, Lock> locks_;
  Actor released_;
};

}  // namespace npusan
