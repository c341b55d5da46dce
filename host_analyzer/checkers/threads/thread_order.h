// What orders the threads of one core. The lanes of a warp go in lockstep, and a barrier orders the block. A
// fence completes a warp's accesses, for its block or for the device, and a flag tells its reader of all that
// its writer knew to be complete.
#pragma once

#include <unordered_map>

#include "host_analyzer/checkers/threads/warp_clock.h"
#include "host_analyzer/order/clock.h"

namespace npusan {

// What is known to be complete.
struct ThreadKnowledge {
  WarpClock forDevice;
  WarpClock forOwnBlock;  // an access that is only here is complete for the block that made it
  SharedEpochs pipes;     // from the start of a vector function, and from scalar units
  // For the checks against other pipes, to which a core's threads are all one. Here one warp's progress
  // stands for that of the others.
  SharedEpochs forPipes;

  void join(const ThreadKnowledge& other);
};

// What a warp knows, and what a flag hands on.
struct Handover {
  ThreadKnowledge learnt;
  // From the warp's own fences. They are put into a clock only when another warp hears of them.
  u32 core = 0;
  u32 warp = 0;
  Epoch fencedForBlock = 0;
  Epoch fencedForDevice = 0;
  Epoch blockFencedForDevice = 0;

  void addTo(ThreadKnowledge& known) const;
};

// By the flag's address.
using Handovers = std::unordered_map<i64, Handover>;

class ThreadOrder {
 public:
  ThreadOrder(u32 core, Handovers& inGm) : core_(core), inGm_(&inGm) {}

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
  SharedEpochs acquireForScalar(Space space, i64 flag);

  // Whether an access of some warp is complete when this warp goes on.
  bool precedes(u32 core, u32 warp, Epoch epoch, u32 thisWarp) const {
    const ThreadKnowledge& known = warps_[thisWarp].learnt;
    if (core == core_ &&
        (warp == thisWarp || epoch <= lastMeeting_ || known.forOwnBlock.knows(core, warp, epoch)))
      return true;
    return known.forDevice.knows(core, warp, epoch) || known.pipes.of(core)[queueOf(Pipe::V)] >= epoch;
  }
  bool hasWarp(u32 warp) const { return warp < warps_.size(); }

 private:
  struct WarpState : Handover {
    bool awaitsStore = false;
  };

  Handovers& flagsIn(Space space) { return space == Space::GM ? *inGm_ : inUb_; }

  u32 core_;
  Handovers* inGm_;
  Handovers inUb_;
  std::vector<WarpState> warps_;
  Epoch lastMeeting_ = 0;
  bool anyNews_ = false;  // a warp has fenced or read a flag since then
  bool knowsAnything_ = false;
};

}  // namespace npusan
