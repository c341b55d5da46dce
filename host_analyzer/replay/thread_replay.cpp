#include "host_analyzer/replay/thread_replay.h"

#include "host_analyzer/findings/diagnostics/threads.h"
#include "host_analyzer/replay/core_replay.h"

namespace npusan {
namespace {

constexpr u32 kThreadsQueue = queueOf(Pipe::V);

bool isMarked(ThreadOp op) {
  return isAtomic(op) || op == ThreadOp::LoadFlag || op == ThreadOp::Poll || op == ThreadOp::StoreFlag;
}

}  // namespace

ThreadReplay::ThreadReplay(LaunchState& launch, u32 core, CoreClocks& clocks,
                           KernelCheckers::PerCore& checkerState)
    : launch_(&launch),
      context_(&launch.context),
      core_(core),
      clocks_(&clocks),
      checkerState_(&checkerState),
      races_(launch.inputs, launch.threads, core) {
  launch.inputs.launch.nameThread = std::bind_front(&LaunchThreads::nameThread, &launch.threads);
}

bool ThreadReplay::tryRun(const Actor& actor, const ThreadsBegin& begin) {
  if (phase_ == Phase::Ended) return phase_ = Phase::Idle, true;
  if (std::exchange(phase_, Phase::Running) == Phase::Running) return false;
  call_ = actor;
  hasFences_ = begin.hasFences;
  if (begin.valid()) {
    threads_ = begin.threads;
  } else {
    context_->report(actor, [&] { return fault::BadThreadCount{context_->siteOf(actor, "issue"), begin}; });
    launch_->checkers.tell(UnseenWrite{});
  }
  races_.begin({threads_, kMostThreads, begin.hasFences},
               context_->isPureSimt() ? SharedEpochs() : clocks_->known(kThreadsQueue).publish());
  return false;
}

void ThreadReplay::take(Actor actor, const Record& record) {
  if (!context_->isPureSimt()) actor.stack = context_->verdict.stacks.concatenate(call_.stack, actor.stack);
  actor.pipe = Pipe::V;
  actor.party.isThread = 1;
  clocks_->start(actor, clocks_->known(kThreadsQueue));
  if (std::get_if<ThreadsStuck>(&record) == nullptr) stuck_.clear();
  std::visit([&](const auto& fields) { on(actor, fields); }, record);
}

Actor ThreadReplay::named(Actor actor, u32 thread) const {
  actor.party = ThreadParty::ofThread(threads_.placeOf(thread));
  return actor;
}

bool ThreadReplay::followsOrder() const {
  return running() && !launch_->lostRecords && needsHistory(launch_->inputs.options);
}

void ThreadReplay::on(const Actor& actor, const ThreadsEnd& /*end*/) {
  checkAgainstPipes();
  races_.meet(actor.epoch, true);
  phase_ = Phase::Ended;
}

void ThreadReplay::on(const Actor& actor, const ThreadBarrier& /*barrier*/) {
  races_.meet(actor.epoch, false);
}
void ThreadReplay::on(const Actor& /*actor*/, const ThreadFlush& flush) { races_.flush(flush); }

void ThreadReplay::on(const Actor& actor, const ThreadFence& fence) {
  if (!followsOrder() || !races_.order().hasWarp(fence.warp)) return;
  const bool hasPipes = !context_->isPureSimt();
  if (hasPipes) checkAgainstPipes();
  races_.order().fence(fence.warp, fence.wholeDevice, actor.epoch,
                       hasPipes ? clocks_->done(kThreadsQueue).publish() : SharedEpochs());
}

void ThreadReplay::on(const Actor& actor, const LaneClash& clash) {
  const Region region(static_cast<i64>(clash.address.offset), static_cast<i64>(clash.size));
  const Buffer* buffer = launch_->memory.bufferOf(core_, {clash.address, Mode::Write, 1}, region);
  if (!isInside(region, buffer)) return;
  context_->reportPair(actor, actor, [&] {
    const auto siteOf = [&](u32 thread) {
      return context_->siteOf(named(actor, thread), "write", region.span());
    };
    return fault::LanesClash{*buffer, region.span(), siteOf(clash.second), siteOf(clash.first)};
  });
}

void ThreadReplay::on(const Actor& actor, const ThreadsStuck& stuck) {
  if (stuck.state <= ThreadState::AtBarrier || stuck_.size() > 1) stuck_.clear();
  stuck_.emplace_back(named(actor, stuck.first), stuck);
}

void ThreadReplay::on(const Actor& actor, const ThreadUnset& unset) {
  launch_->checkers.tell(Issued<UnsetValue>{named(actor, unset.thread), unset.value}, *checkerState_);
}

void ThreadReplay::on(const Actor& actor, const ThreadTrap& trap) {
  launch_->trapped = true;
  const FindingSite site = context_->siteOf(named(actor, trap.thread), "stop");
  if (trap.overflow) {
    context_->add({Kind::OutOfBounds, actor.stack}, [&] { return fault::ThreadStackOverflow{site}; });
  } else {
    context_->add({Kind::Trap, actor.stack}, [&] { return fault::Trapped{site}; });
  }
}

fault::Wait ThreadReplay::explain() const {
  fault::Wait wait{context_->siteOf(stuck_.empty() ? call_ : stuck_.front().first, "wait"),
                   fault::Awaited::Threads};
  if (stuck_.empty()) return wait;
  const auto& [actor, threads] = stuck_.back();
  wait.threads = threads;
  if (stuck_.size() > 1)
    wait.related = context_->siteOf(actor, threads.state == ThreadState::Returned ? "miss" : "wait");
  return wait;
}

void ThreadReplay::noteScalarFlag(const ScalarAccess& access) {
  const auto flag = static_cast<i64>(access.address.offset);
  if (access.op == ScalarOp::Store)
    return races_.order().releaseFromScalar(access.address.space, flag,
                                            clocks_->done(queueOf(Pipe::S)).publish());
  clocks_->known(queueOf(Pipe::S)).learn(races_.order().acquireForScalar(access.address.space, flag));
}

void ThreadReplay::check(const Actor& actor, const LaneAccesses& access) {
  if (access.space != Space::GM && access.space != Space::UB)
    throw MalformedData("a thread leaves GM and UB");
  launch_->checkers.tellOnly<Exemptions>(MemoryEvent{.actor = actor}, *checkerState_);
  findRuns(access);
  const bool races = followsOrder() && races_.order().hasWarp(access.warp) && checkOrder(actor, access);
  for (const Run& run : runs_) checkValues(actor, access, run, races);
}

void ThreadReplay::findRuns(const LaneAccesses& access) {
  runs_.clear();
  access.forEachLane([&](u32 lane) {
    const Range bytes = access.bytesOf(lane);
    Run* last = runs_.empty() ? nullptr : &runs_.back();
    const bool repeats = last != nullptr && last->bytes == bytes;
    if (last != nullptr && last->buffer != nullptr &&
        (repeats || (last->bytes.end == bytes.begin && bytes.end <= last->buffer->bounds.end))) {
      last->lanes |= 1U << lane;
      last->bytes.end = bytes.end;
      return;
    }
    Buffer* buffer = access.space == Space::GM ? launch_->memory.allocations().near(bytes.begin)
                                               : launch_->memory.onChip(core_, Space::UB);
    const bool sound =
        isInside(Region(bytes.begin, bytes.size()), buffer) && isAligned(access.operandOf(lane));
    runs_.push_back({lane, 1U << lane, sound ? buffer : nullptr, bytes});
  });
}

// A lane that strays has its finding, and takes no part in this.
bool ThreadReplay::checkOrder(const Actor& actor, const LaneAccesses& access) {
  const bool afterFence = access.mode() != Mode::Read && races_.order().takeFirstStore(access.warp);
  const Marking marking = isMarked(access.op) ? Marking::Marked
                          : afterFence        ? Marking::AfterFence
                                              : Marking::Plain;
  ThreadSummary::Use use{actor, access.mode(), access.space};
  use.actor.party.isFlag = marking != Marking::Plain || access.op == ThreadOp::LoadFresh ? 1 : 0;
  LaneAccesses sound = access;
  for (const Run& run : runs_) {
    if (run.buffer == nullptr) {
      sound.lanes &= ~run.lanes;
    } else if (access.space == Space::GM || !context_->isPureSimt()) {
      use.buffer = run.buffer->bounds.begin;
      summary_.add(use, run.bytes);
    }
  }
  if (summary_.full()) checkAgainstPipes();
  const bool races = races_.check(actor, sound, marking, clocks_->known(kThreadsQueue));
  // In a function that has no fence, an atomic whose result is not used only accumulates.
  if (marking != Marking::Plain && (hasFences_ || access.op != ThreadOp::Atomic)) passFlags(sound, marking);
  return races;
}

void ThreadReplay::passFlags(const LaneAccesses& access, Marking marking) {
  const bool acquires = marking == Marking::Marked && access.op != ThreadOp::Atomic && !isStore(access.op);
  SharedEpochs learnt;
  std::optional<i64> last;
  access.forEachLane([&](u32 lane) {
    const i64 flag = access.addresses[lane];
    if (std::exchange(last, flag) == flag) return;
    if (acquires) learnt.join(races_.order().acquire(access.warp, access.space, flag));
    if (access.mode() != Mode::Read)
      races_.order().release(access.warp, access.space, flag, isAtomic(access.op));
  });
  Clock& known = clocks_->known(kThreadsQueue);
  if (known.others.includes(learnt)) return;
  checkAgainstPipes();
  known.learn(learnt);
}

// Lane by lane only if there may be a finding, which has to name the thread.
void ThreadReplay::checkValues(const Actor& actor, const LaneAccesses& access, const Run& run, bool races) {
  const Region region(run.bytes.begin, run.bytes.size());
  if (run.buffer == nullptr || run.buffer->pool ||
      (access.mode() != Mode::Write && launch_->inputs.undefined.trusted() &&
       !run.buffer->values.allDefined(region))) {
    for (u32 left = run.lanes; left != 0; left &= left - 1)
      checkLane(actor, access, std::countr_zero(left), races);
    return;
  }
  if (access.mode() != Mode::Write && !launch_->memory.allocations().watched() && access.space == Space::GM)
    return;
  const Operand operand = access.operandOf(run.lane);
  const Touch touch{run.buffer, &operand, region, races};
  deliver({named(actor, access.warp * kWarpLanes + run.lane), {&touch, 1}, nullptr, false});
}

void ThreadReplay::checkLane(const Actor& actor, const LaneAccesses& access, u32 lane, bool races) {
  Footprint& footprint = launch_->footprint;
  footprint.reset(context_->soc.chip, {});
  footprint.operands.push_back(access.operandOf(lane));
  Footprint::Builder(footprint).add(0, access.size);
  const auto& [touches, strays] = launch_->memory.locate(core_, footprint);
  for (const Touch& touch : touches) touch.races = races;
  deliver({.actor = named(actor, access.warp * kWarpLanes + lane), .touches = touches, .strays = strays});
}

void ThreadReplay::deliver(MemoryEvent event) {
  launch_->checkers.tellOnly<BoundsChecker, ReservedUbChecker, PoolBlockChecker, InitChecker>(event,
                                                                                              *checkerState_);
}

void ThreadReplay::checkAgainstPipes() {
  summary_.take([this](const ThreadSummary::Use& use, const Region& region) {
    const Operand operand{{use.space, static_cast<u64>(region.span().begin)}, use.mode, 1};
    const Touch touch{launch_->memory.bufferOf(core_, operand, region), &operand, region};
    if (launch_->lostRecords || !isInside(region, touch.buffer)) return;
    MemoryEvent event{use.actor, {&touch, 1}, clocks_, false};
    launch_->checkers.tellOnly<OtherTasksChecker, RaceChecker>(event, *checkerState_);
    const TaskId task = launch_->inputs.launch.task->id;
    if (touch.races && use.mode != Mode::Write)
      launch_->inputs.undefined.reads().excuse(*touch.buffer, region.span(), use.actor.stack,
                                               {task.lane, task.tick - 1});
  });
}

}  // namespace npusan
