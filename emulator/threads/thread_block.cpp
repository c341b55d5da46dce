#include "emulator/threads/thread_block.h"

#include <algorithm>
#include <utility>

namespace npusan::model {
namespace {

constexpr u64 kEnded = ~u64{0};
// Keeps a warp that never waits, or waits in a way that is not recognised, from starving the others.
constexpr u32 kStepsPerTurn = 1U << 16U;
// The same for a block that polls between barriers.
constexpr u32 kBarriersPerTurn = 256;
// What a function that is called may still need, with the runtime's own frames.
constexpr u64 kStackReserve = 48U << 10U;
// A pointer this near to UB's window is a stray pointer to UB.
constexpr u64 kNearUb = u64{1} << 36U;

LaneSet nextLanes(const Warp& warp, LaneSet ready) {
  u64 first = kEnded;
  LaneSet lanes = 0;
  forEachLane(ready, [&](u32 lane) {
    const u64 order = warp.order[lane];
    if (order < first) lanes = 0;
    first = std::min(first, order);
    lanes |= order == first ? 1U << lane : 0;
  });
  return lanes;
}

bool stepsOverlap(const LaneStep& a, const LaneStep& b) {
  return a.space == b.space && a.space != Space::Stack && a.address < b.address + b.size &&
         b.address < a.address + a.size;
}

bool addressesRise(const Warp& warp, LaneSet lanes) {
  u64 end = 0;
  bool rise = true;
  forEachLane(lanes, [&](u32 lane) {
    const LaneStep& step = warp.lanes[lane].step;
    rise &= step.address >= end;
    end = step.address + step.size;
  });
  return rise;
}

}  // namespace

thread_local constinit ThreadBlock* ThreadBlock::running_ = nullptr;

ThreadBlock::ThreadBlock(Core& core, ThreadWork work) : core_(&core), work_(std::move(work)) {
  const u32 threads = work_.begin.valid() ? work_.begin.threads.count() : 0;
  warps_.resize(ceilDiv(threads, kWarpLanes));
  for (u32 number = 0; number < warps_.size(); ++number)
    warps_[number].alive = ~0U >> (kWarpLanes - std::min(kWarpLanes, threads - number * kWarpLanes));
}

void ThreadBlock::run() {
  state_ = State::Ready;
  running_ = this;
  bool again = true;
  for (u32 barriers = 0; again && barriers < kBarriersPerTurn; ++barriers) {
    const u64 first = warps_.empty() ? 0 : work_.schedule->firstOf(warps_.size());
    for (u64 turn = 0; turn < warps_.size() && state_ == State::Ready; ++turn) {
      const u32 number = work_.schedule->late() ? warps_.size() - 1 - turn : (first + turn) % warps_.size();
      if (canRun(warps_[number])) runWarp(number);
    }
    again = state_ == State::Ready &&
            std::ranges::none_of(warps_, [this](const WarpState& state) { return canRun(state); });
    if (again) settle();
    again = again && state_ == State::Ready;
  }
  mayPoll_ = again;
  running_ = nullptr;
}

bool ThreadBlock::canRun(const WarpState& state) const {
  return (state.alive & ~state.atBarrier) != 0 && (!state.spin || state.watch.hasNews(*core_));
}

// No warp can run. If all are at one barrier, they pass it.
void ThreadBlock::settle() {
  if (std::ranges::none_of(warps_, &WarpState::alive)) {
    record(work_.site, ThreadsEnd{});
    state_ = State::Finished;
  } else if (explainSpin()) {
    state_ = State::Spinning;
    spunAt_ = core_->version();
  } else if (explainMissedBarrier()) {
    state_ = State::Stuck;
  } else {
    record(warps_.front().warp->lanes.front().step.site, ThreadBarrier{});
    for (WarpState& state : warps_) {
      state.atBarrier = 0;
      forEachLane(state.alive, [&](u32 lane) { state.warp->lanes[lane].step.kind = StepKind::Join; });
    }
  }
}

bool ThreadBlock::explainSpin() {
  const auto spins = [](const WarpState& state) { return state.spin.has_value(); };
  const auto found = std::ranges::find_if(warps_, spins);
  if (found == warps_.end()) return false;
  if (std::exchange(explained_, true)) return true;
  const WarpState::Spin spin = found->spin.value_or(WarpState::Spin{});
  const bool holdsLanes = (found->alive & ~spin.lanes) != 0;
  record(spin.site,
         ThreadsStuck{holdsLanes ? ThreadState::SpinningAheadOfLanes : ThreadState::Spinning,
                      static_cast<u16>((found - warps_.begin()) * kWarpLanes + std::countr_zero(spin.lanes)),
                      static_cast<u16>(std::popcount(spin.lanes))});
  return true;
}

bool ThreadBlock::explainMissedBarrier() {
  struct Group {
    ThreadsStuck threads;
    u64 site = 0;
  };
  Group arrived{{ThreadState::AtBarrier}};
  Group elsewhere{{ThreadState::AtOtherBarrier}};
  Group returned{{ThreadState::Returned}};
  u64 barrier = kEnded;
  for (u32 thread = 0; thread < work_.begin.threads.count(); ++thread) {
    const WarpState& state = warps_[thread / kWarpLanes];
    const u32 lane = thread % kWarpLanes;
    const u64 order = (state.alive >> lane & 1U) != 0 ? state.warp->order[lane] : kEnded;
    if (barrier == kEnded) barrier = order;
    Group& group = order == kEnded ? returned : order == barrier ? arrived : elsewhere;
    if (group.threads.count++ > 0) continue;
    group.threads.first = thread;
    if (order != kEnded) group.site = state.warp->lanes[lane].step.site;
  }
  if (arrived.threads.count == work_.begin.threads.count()) return false;
  returned.site = arrived.site;
  for (const Group& group : {arrived, elsewhere.threads.count > 0 ? elsewhere : returned})
    record(group.site, group.threads);
  return true;
}

void ThreadBlock::enter(StackPoint* /*from*/, const StackPoint* /*to*/) {
  running_->work_.body();
  ThreadBlock& self = *running_;
  self.warps_[self.number_].alive &= ~(1U << self.lane_);
  switchStacks(self.lane().point, self.scheduler_);
  __builtin_unreachable();
}

[[gnu::always_inline]] inline void ThreadBlock::resume(u32 lane) {
  lane_ = lane;
  switchStacks(scheduler_, warp_->lanes[lane].point);
}

void ThreadBlock::runWarp(u32 number) {
  WarpState& state = warps_[number];
  const bool starts = !state.warp;
  if (starts) state.warp = std::make_unique_for_overwrite<Warp>();
  warp_ = state.warp.get();
  number_ = number;
  state.spin.reset();
  explained_ = false;
  forEachLane(starts ? state.alive : 0, [this](u32 lane) {
    warp_->lanes[lane].point = warp_->stacks.start(lane, enter);
    warp_->lanes[lane].calls = 0;
    resume(lane);
  });
  for (u32 steps = 0; steps < kStepsPerTurn; ++steps) {
    const LaneSet lanes = nextLanes(*warp_, state.alive & ~state.atBarrier);
    if (lanes == 0 || !takeStep(state, lanes)) break;
  }
  if (state.alive == 0) state.warp.reset();
}

// False if the warp's turn is over.
bool ThreadBlock::takeStep(WarpState& state, LaneSet lanes) {
  lane_ = std::countr_zero(lanes);
  const LaneStep& first = step();
  switch (first.kind) {
    case StepKind::Access: return access(state, lanes);
    case StepKind::Barrier: state.atBarrier |= lanes; return true;
    case StepKind::Trap:
    case StepKind::Overflow:
      record(first.site, ThreadTrap{thread(), first.kind == StepKind::Overflow});
      state_ = State::Trapped;
      return false;
    case StepKind::WarpCall: runWarpCall(*warp_, lanes); break;
    case StepKind::Fence:
      record(first.site, ThreadFence{static_cast<u8>(number_), first.op != 0});
      state.fenced = true;
      break;
    case StepKind::Flush:
      forEachLane(first.op != 0 ? 1U << lane_ : lanes, [&](u32 lane) {
        record(first.site, ThreadFlush{warp_->lanes[lane].step.address, first.op != 0});
      });
      break;
    case StepKind::Join: break;
  }
  forEachLane(lanes, [this](u32 lane) { resume(lane); });
  return true;
}

bool ThreadBlock::access(WarpState& state, LaneSet lanes) {
  const LaneStep first = step();
  const u64 place = (warp_->order[lane_] * 0x9E3779B97F4A7C15 + first.address) * 31 + lanes;
  if (work_.sink != nullptr) recordAccesses(*warp_, number_, lanes, work_.sink);
  const auto op = static_cast<ThreadOp>(first.op);
  const bool writes = isStore(op) || isAtomic(op);
  const bool mayPoll = first.space != Space::Stack && !isStore(op);
  if (mayPoll) state.watch.noteRead(*warp_, lanes, place, core_->version());
  const u64 version = core_->version();
  writes ? storeLanes(lanes) : loadLanes(lanes);
  if (clash_) record(first.site, *clash_);
  clash_.reset();
  // It may have given up a lock or taken one, and the others get to see either.
  const bool mayLock = op == ThreadOp::Exchange && work_.begin.hasFences && core_->version() != version;
  if (writes && (std::exchange(state.fenced, false) || mayLock)) return false;
  if (!mayPoll || (lanes & ~state.alive) != 0) return true;
  const SpinWatch::Verdict verdict = state.watch.judge(*warp_, lanes, *core_);
  if (verdict == SpinWatch::Verdict::Spins) state.spin = {first.site, lanes};
  return verdict == SpinWatch::Verdict::GoesOn;
}

[[gnu::always_inline]] inline u8* ThreadBlock::bytesFor(const LaneStep& step, bool writes) {
  if (step.space == Space::Stack) return std::bit_cast<u8*>(step.address);
  if (u8* bytes = core_->view({step.space, step.address}, step.size, writes)) return bytes;
  wild_.assign(step.size, 0);
  return wild_.data();
}

void ThreadBlock::loadLanes(LaneSet lanes) {
  forEachLane(lanes, [this](u32 index) {
    Lane& lane = warp_->lanes[index];
    lane.bytes = bytesFor(lane.step, false);
    resume(index);
  });
}

// What a lane stores shows only once it has run. An atomic that leaves its bytes as they were is no change to
// those who wait for one.
void ThreadBlock::storeLanes(LaneSet lanes) {
  const bool atomic = isAtomic(static_cast<ThreadOp>(step().op));
  const bool mayClash = !atomic && work_.sink != nullptr && !addressesRise(*warp_, lanes);
  std::array<LaneStep, kWarpLanes> done;  // NOLINT: only those of earlier lanes are read
  std::vector<u8> before;
  forEachLane(lanes, [&](u32 index) {
    Lane& lane = warp_->lanes[index];
    u8* const bytes = lane.bytes = bytesFor(lane.step, !atomic);
    if (!atomic && !mayClash) return resume(index);
    const LaneStep& store = done[index] = lane.step;
    before.assign(bytes, bytes + store.size);
    resume(index);
    if (std::equal(before.begin(), before.end(), bytes) || bytes == wild_.data()) return;
    if (atomic) return void(bytesFor(store, true));
    forEachLane(clash_ ? 0 : lanes & ((1U << index) - 1), [&](u32 earlier) {
      if (!stepsOverlap(done[earlier], store)) return;
      const u64 begin = std::max(store.address, done[earlier].address);
      const u64 size =
          std::min(store.address + store.size, done[earlier].address + done[earlier].size) - begin;
      if (std::memcmp(&before[begin - store.address], bytes + (begin - store.address), size) == 0) return;
      clash_ = {static_cast<u16>(number_ * kWarpLanes + earlier), thread(), {store.space, begin}, size};
    });
  });
}

Address ThreadBlock::locate(Space space, u64 pointer) const {
  if (pointer - (kGenericUb - kNearUb) < 2 * kNearUb) return {Space::UB, pointer - kGenericUb};
  const Address address = core_->state.address(space, pointer);
  if (space != Space::GM || GlobalMemory::contains(address.offset)) return address;
  const bool isPrograms = warp_->stacks.all().contains(pointer) || core_->stack.contains(pointer) ||
                          core_->data.partAt(pointer) != nullptr;
  return isPrograms ? Address{Space::Stack, pointer} : address;
}

bool ThreadBlock::hasStackForCall() const {
  const u64 used = warp_->stacks.topOf(lane_) - static_cast<const u8*>(__builtin_frame_address(0));
  return used + kStackReserve < WarpStacks::kLaneBytes;
}

ThreadIndices ThreadBlock::indices() const {
  return {work_.begin.threads.placeOf(thread()), work_.blocks.placeOf(work_.block), work_.begin.threads,
          work_.blocks};
}

}  // namespace npusan::model
