// What orders the threads of one core. The lanes of a warp go in lockstep, a barrier orders the block, and a
// flag that is stored after a fence hands on all that the warp knew at that fence.
#pragma once

#include <unordered_map>

#include "host_analyzer/checkers/threads/warp_clock.h"
#include "host_analyzer/order/clock.h"

namespace npusan {

// What is known to be complete.
struct ThreadKnowledge {
  WarpClock warps;
  SharedEpochs pipes;  // from the start of a vector function, and from scalar units

  void join(const ThreadKnowledge& other) {
    warps.join(other.warps);
    pipes.join(other.pipes);
  }
};

// What a flag hands on.
struct Handover {
  ThreadKnowledge inherited;
  // The writer's own part, which is put into a clock only if someone reads the flag.
  u32 core = 0;
  u32 warp = 0;
  Epoch ofWarp = 0;
  Epoch ofBlock = 0;
  // For the checks against other pipes, to which a core's threads are all one. Here the warp's own progress
  // stands for that of the others.
  SharedEpochs forPipes;

  void addTo(ThreadKnowledge& known) const;
};

// By the flag's address.
using Handovers = std::unordered_map<i64, Handover>;

class ThreadOrder {
 public:
  ThreadOrder(u32 core, Handovers& ofLaunch) : core_(core), ofLaunch_(&ofLaunch) {}

  // `before` is complete as a vector function starts.
  void begin(u32 warps, const SharedEpochs& before);
  // At a barrier, and at the function's end.
  void meet(Epoch now);
  void fence(u32 warp, bool wholeDevice, Epoch now, const SharedEpochs& forPipes);
  // Whether a store of this warp is its first since a fence.
  bool takeFirstStore(u32 warp) { return std::exchange(warps_[warp].awaitsStore, false); }

  // An update adds to what the flag hands on, and a store replaces that.
  void release(u32 warp, Space space, i64 flag, bool updates);
  void releaseFromScalar(Space space, i64 flag, const SharedEpochs& done);
  // Each gives what the pipe that reads the flag has learnt.
  SharedEpochs acquire(u32 warp, Space space, i64 flag);
  SharedEpochs acquireForScalar(Space space, i64 flag) const;

  // Whether an access of some warp is complete when this warp goes on.
  bool precedes(u32 core, u32 warp, Epoch epoch, u32 thisWarp) const {
    if (core == core_ && (warp == thisWarp || epoch <= lastMeeting_)) return true;
    const ThreadKnowledge& known = warps_[thisWarp].known;
    return known.warps.knows(core, warp, epoch) || known.pipes.of(core)[queueOf(Pipe::V)] >= epoch;
  }
  bool hasWarp(u32 warp) const { return warp < warps_.size(); }

 private:
  struct WarpState {
    ThreadKnowledge known;
    // As of its latest fence of each scope. They are the same if that was of the device.
    std::shared_ptr<const Handover> toBlock;
    std::shared_ptr<const Handover> toDevice;
    bool awaitsStore = false;
  };

  static void put(Handovers& flags, i64 flag, const Handover* handover, bool updates);
  Handovers& ownFlags(Space space) { return ofCore_[space == Space::GM ? 1 : 0]; }
  template <class Visitor>
  void forEachHandover(Space space, i64 flag, Visitor visit) const;

  u32 core_;
  Handovers* ofLaunch_;              // in GM
  std::array<Handovers, 2> ofCore_;  // in UB, and in GM for this core alone
  std::vector<WarpState> warps_;
  Epoch lastMeeting_ = 0;
  bool anyLearnt_ = false;  // since then
};

}  // namespace npusan
