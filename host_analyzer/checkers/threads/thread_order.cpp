#include "host_analyzer/checkers/threads/thread_order.h"

namespace npusan {

void Handover::addTo(ThreadKnowledge& known) const {
  known.join(inherited);
  known.warps.raise(core, warp, ofWarp);
  known.warps.raise(core, WarpClock::kAllWarps, ofBlock);
}

void ThreadOrder::begin(u32 warps, const SharedEpochs& before) {
  ThreadKnowledge known = warps_.empty() ? ThreadKnowledge{} : warps_.front().known;
  known.pipes.join(before);
  warps_.assign(std::max(warps, 1U), {known});
}

void ThreadOrder::meet(Epoch now) {
  lastMeeting_ = now;
  if (!std::exchange(anyLearnt_, false)) return;
  ThreadKnowledge known;
  for (const WarpState& warp : warps_) known.join(warp.known);
  for (WarpState& warp : warps_) warp.known = known;
}

void ThreadOrder::fence(u32 warp, bool wholeDevice, Epoch now, const SharedEpochs& forPipes) {
  WarpState& state = warps_[warp];
  state.toBlock = std::make_shared<const Handover>(state.known, core_, warp, now, lastMeeting_, forPipes);
  if (wholeDevice) state.toDevice = state.toBlock;
  state.awaitsStore = true;
}

void ThreadOrder::put(Handovers& flags, i64 flag, const Handover* handover, bool updates) {
  if (handover == nullptr) {
    if (!updates && !flags.empty()) flags.erase(flag);
    return;
  }
  Handover& held = flags[flag];
  const Handover earlier = std::exchange(held, *handover);
  if (!updates) return;
  earlier.addTo(held.inherited);
  held.forPipes.join(earlier.forPipes);
}

void ThreadOrder::release(u32 warp, Space space, i64 flag, bool updates) {
  const WarpState& state = warps_[warp];
  const bool inGm = space == Space::GM;
  if (inGm) put(*ofLaunch_, flag, state.toDevice.get(), updates);
  put(ownFlags(space), flag, inGm && state.toBlock == state.toDevice ? nullptr : state.toBlock.get(),
      updates);
}

// The scalar unit's accesses are in order, so it needs no fence.
void ThreadOrder::releaseFromScalar(Space space, i64 flag, const SharedEpochs& done) {
  const Handover handover{.inherited = {.pipes = done}, .forPipes = done};
  put(space == Space::GM ? *ofLaunch_ : ownFlags(space), flag, &handover, false);
}

template <class Visitor>
void ThreadOrder::forEachHandover(Space space, i64 flag, Visitor visit) const {
  const auto look = [&](const Handovers& flags) {
    if (const auto found = flags.find(flag); found != flags.end()) visit(found->second);
  };
  look(ofCore_[space == Space::GM ? 1 : 0]);
  if (space == Space::GM) look(*ofLaunch_);
}

SharedEpochs ThreadOrder::acquire(u32 warp, Space space, i64 flag) {
  SharedEpochs forPipes;
  forEachHandover(space, flag, [&](const Handover& handover) {
    handover.addTo(warps_[warp].known);
    forPipes.join(handover.forPipes);
    anyLearnt_ = true;
  });
  return forPipes;
}

SharedEpochs ThreadOrder::acquireForScalar(Space space, i64 flag) const {
  SharedEpochs forPipes;
  forEachHandover(space, flag, [&](const Handover& handover) { forPipes.join(handover.forPipes); });
  return forPipes;
}

}  // namespace npusan
