// The flags and buffer locks of one core. The k-th set of a flag releases its k-th wait.
#pragma once

#include <list>
#include <map>

#include "host_analyzer/checkers/scene.h"

namespace npusan {

struct FlagName {
  Pipe from;
  Pipe to;
  u8 id;

  u32 index() const { return (queueOf(from) * kQueues + queueOf(to)) * kEventIds + id % kEventIds; }
  std::string text() const { return fmt::format("{} to {}, id {}", nameOf(from), nameOf(to), id); }
};

class Flags {
 public:
  Flags(const Scene& scene, CoreClocks& clocks) : scene_(&scene), clocks_(&clocks) {}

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
    released_ = state.oldest.setter;
    if (--state.pending > 0) state.advance();
    return &released_;
  }

  // A hardware set fires after the next instruction on its pipe that touches its buffer.
  void arm(const Actor& actor, const HardwareFlag& flag) { armed_.emplace_back(actor, flag); }
  bool anyArmed() const { return !armed_.empty(); }
  void noteTouches(const MemoryEvent& event) {
    if (anyArmed()) fireArmed(event);
  }

  // A blocking get_buf waits for the releases that were issued before it, whose number noteLock returns.
  u32 noteLock(const Actor& actor, const BufferLock& lock);
  bool tryLock(const BufferLock& lock, u32 releasesBefore);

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
    u32 releasesIssued = 0;
    u32 releasesDone = 0;
    std::array<Clock, kQueues> released;  // by pipe
  };

  [[gnu::always_inline]] Flag& flag(FlagName name) {
    const u16 slot = slots_[name.index()];
    return slot != 0 ? flags_[slot - 1] : addFlag(name);
  }
  Flag& addFlag(FlagName name);
  void checkSet(const Actor& actor, FlagName name);
  void checkPipes(const Actor& actor, Flag& state);
  void fireArmed(const MemoryEvent& event);
  void reportMisuse(const Actor& actor, const Actor* earlier, const std::string& message,
                    const std::string& fix) const;

  const Scene* scene_;
  CoreClocks* clocks_;
  std::array<u16, size_t{kQueues} * kQueues * kEventIds> slots_{};  // 1 + an index into flags_
  std::vector<Flag> flags_;
  std::vector<std::pair<Actor, HardwareFlag>> armed_;
  std::map<u8, Lock> locks_;
  Actor released_;
};

}  // namespace npusan
