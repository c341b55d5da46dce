#include "host_analyzer/checkers/threads/thread_order.h"

namespace npusan {

void ThreadKnowledge::join(const ThreadKnowledge& other) {
  forDevice.join(other.forDevice);
  forOwnBlock.join(other.forOwnBlock);
  pipes.join(other.pipes);
  forPipes.join(other.forPipes);
}

void Handover::addTo(ThreadKnowledge& known) const {
  known.join(learnt);
  known.forDevice.raise(core, warp, fencedForDevice);
  known.forDevice.raise(core, WarpClock::kAllWarps, blockFencedForDevice);
  known.forOwnBlock.raise(core, warp, fencedForBlock);
}

// The end of the function before has completed its accesses for the device.
void ThreadOrder::begin(u32 warps, const SharedEpochs& before) {
  ThreadKnowledge known = warps_.empty() ? ThreadKnowledge{} : warps_.front().learnt;
  known.pipes.join(before);
  known.forPipes.join(before);
  knowsAnything_ |= !before.sharesRowsWith({});
  warps_.clear();
  for (u32 warp = 0; warp < warps; ++warp)
    warps_.push_back({{.learnt = known, .core = core_, .warp = warp, .blockFencedForDevice = lastMeeting_}});
}

void ThreadOrder::meet(Epoch now) {
  lastMeeting_ = now;
  if (!std::exchange(anyNews_, false)) return;
  ThreadKnowledge known;
  for (const WarpState& warp : warps_) warp.addTo(known);
  for (WarpState& warp : warps_) warp.learnt = known;
}

void ThreadOrder::fence(u32 warp, bool wholeDevice, Epoch now, const SharedEpochs& forPipes) {
  WarpState& state = warps_[warp];
  (wholeDevice ? state.fencedForDevice : state.fencedForBlock) = now;
  state.learnt.forPipes.join(forPipes);
  state.awaitsStore = anyNews_ = knowsAnything_ = true;
  if (!wholeDevice) return;
  state.blockFencedForDevice = lastMeeting_;
  for (u32 other = 0; other < warps_.size(); ++other) {
    if (const Epoch epoch = state.learnt.forOwnBlock.of(core_, other); epoch > lastMeeting_)
      state.learnt.forDevice.raise(core_, other, epoch);
  }
}

void ThreadOrder::release(u32 warp, Space space, i64 flag, bool updates) {
  Handovers& flags = flagsIn(space);
  if (!knowsAnything_) {
    if (!updates && !flags.empty()) flags.erase(flag);
    return;
  }
  Handover& held = flags[flag];
  const Handover earlier = std::exchange(held, static_cast<const Handover&>(warps_[warp]));
  if (updates) earlier.addTo(held.learnt);
}

// The scalar unit's accesses are in order, so it needs no fence.
void ThreadOrder::releaseFromScalar(Space space, i64 flag, const SharedEpochs& done) {
  flagsIn(space)[flag] = {.learnt = {.pipes = done, .forPipes = done}};
}

SharedEpochs ThreadOrder::acquire(u32 warp, Space space, i64 flag) {
  const auto found = flagsIn(space).find(flag);
  if (found == flagsIn(space).end()) return {};
  found->second.addTo(warps_[warp].learnt);
  anyNews_ = knowsAnything_ = true;
  return found->second.learnt.forPipes;
}

SharedEpochs ThreadOrder::acquireForScalar(Space space, i64 flag) {
  const auto found = flagsIn(space).find(flag);
  return found != flagsIn(space).end() ? found->second.learnt.forPipes : SharedEpochs();
}

}  // namespace npusan
