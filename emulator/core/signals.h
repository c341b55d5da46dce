// The counters behind flags, locks and signals between cores. They decide only when an
// instruction may run; what that orders is the analyzer's business.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <vector>

#include "recorder/records/mutex.h"

namespace npusan::model {

// Each tryRun performs its instruction and returns true, or returns false if it must wait.
class CoreSignals {
 public:
  bool tryRun(const SetFlag& set) { return ++flag(set.from, set.to, set.id), true; }
  bool tryRun(const WaitFlag& wait) { return take(flag(wait.from, wait.to, wait.id)); }

  // A hardware set fires after the next instruction on its pipe that touches its buffer.
  bool tryRun(const HardwareFlag& hardware);
  bool awaitsTrigger() const { return !armed_.empty(); }
  void noteTouch(Pipe pipe, Space space, const std::function<void(const SetFlag&)>& fire);

  // A blocking get_buf waits for the releases that were issued before it.
  u32 noteIssued(const BufferLock& lock) { return mutexes_[lock.id].noteIssued(lock); }
  bool tryRun(const BufferLock& lock, u32 place);

 private:
  struct Untracked {
    void join(Untracked /*other*/) {}
  };

  static bool take(u32& counter) { return counter > 0 && (--counter, true); }
  u32& flag(Pipe from, Pipe to, u8 id) { return flags_[queueOf(from)][queueOf(to)][id]; }

  std::array<std::array<std::array<u32, kEventIds>, kQueues>, kQueues> flags_{};
  std::vector<HardwareFlag> armed_;
  std::map<u8, MutexOrder<Untracked>> mutexes_;
};

class CrossCoreSignals {
 public:
  explicit CrossCoreSignals(const LaunchShape& shape) : shape_(shape) {}

  bool tryRun(u32 core, const CrossCoreSignal& signal);
  bool tryRun(u32 core, const CrossCoreWait& wait);
  bool anyBetweenBlocks() const { return betweenBlocks_; }

 private:
  LaunchShape shape_;
  bool betweenBlocks_ = false;
  std::map<u64, std::map<u32, u32>> ahead_;      // signals in no finished round yet, by route and sender
  std::map<std::pair<u32, u32>, u32> counters_;  // by receiver and counter
};

}  // namespace npusan::model
