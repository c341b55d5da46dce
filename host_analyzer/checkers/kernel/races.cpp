#include "host_analyzer/checkers/kernel/races.h"

namespace npusan {
namespace {

bool usesUnitFlag(const Footprint::CubeOrder& cube) { return cube.unitFlag >= UnitFlag::Keep; }

// Whether whatever conflicts with `earlier` from now on also conflicts with the new access. A
// read stands in only for itself, so that every racing reader is named. A cached access leaves a
// line in its core's cache, whatever others write.
bool standsInFor(const Actor& actor, const Manner& manner, const Series& earlier) {
  if (earlier.cached && (!manner.cached || actor.core != earlier.actor.core)) return false;
  if (manner.mode == Mode::Write) return !actor.traits.unchecked;
  return manner.mode == earlier.mode && actor.core == earlier.actor.core &&
         actor.stack == earlier.actor.stack && actor.pipe == earlier.actor.pipe;
}

// Races among threads have a checker of their own, and a flag between a thread and the scalar unit is none.
bool isLeftToThreads(ThreadParty a, ThreadParty b) {
  return a.isThread + b.isThread == 2 || (a.isThread != b.isThread && a.isFlag + b.isFlag == 2);
}

[[gnu::always_inline]] inline bool readsInPlace(const Touch& touch, std::span<const Touch> others) {
  if (touch.mode() != Mode::Read) return false;
  const auto writesOver = [&touch](const Touch& other) {
    return other.buffer == touch.buffer && other.mode() != Mode::Read &&
           other.region.span().meets(touch.region.span());
  };
  return std::ranges::any_of(others, writesOver);
}

// For an access that is known to conflict with nothing.
void addUncompared(const Cycle::Access& access, History& history) {
  const auto visit = [&access](Series& earlier) {
    return standsInFor(access.actor, access.manner, earlier) && earlier.dropCoveredBy(access.region);
  };
  history.stopWalking();
  if (access.manner.mode == Mode::Read) {
    history.reads.sweepOwn(access.actor, access.region.span(), visit);
  } else {
    history.writes.sweep(access.region, visit);
    history.reads.sweep(access.region, visit);
  }
  history.add(access.actor, access.manner, access.region);
}

// Whether a race or a hazard between the two would rest on their order.
bool mayConflict(const RepeatedAccess& access, const Series& other, const Region& othersBytes) {
  const Series& own = access.series;
  if (own.mode == Mode::Read && other.mode == Mode::Read) return false;
  const bool oneCache = own.cached == other.cached && (!own.cached || own.actor.core == other.actor.core);
  return (oneCache ? access.reach : linesOf(access.reach)).overlap(othersBytes).has_value();
}

}  // namespace

RaceChecker::RaceChecker(const CheckerInputs& inputs)
    : context_(&inputs.context),
      launch_(&inputs.launch),
      undefinedReads_(&inputs.undefined.reads()),
      enabled_(needsHistory(inputs.options)),
      pollable_(inputs.launch.task->pollable != nullptr),
      advice_(inputs.context),
      caches_(inputs.context, inputs.launch) {}

void RaceChecker::on(const Issued<HardwareFlag>& flag) {
  advice_.noteFlag(flag.record.from, flag.record.to, flag.record.id);
  if (flag.record.isVirtual) advice_.noteVirtualFlag();
}

// An access that stays where it is has met all that it will meet, unless one that moves comes to it.
void RaceChecker::on(TurnsProposed& turns) const {
  if (turns.refused || !enabled_) return;
  turns.refused = !std::ranges::all_of(turns.accesses, [&](const RepeatedAccess& access) {
    const Operand& operand = access.operand;
    if ((operand.cached && caches_.anyStaleLines()) || (pollable_ && operand.mode != Mode::Read))
      return false;
    return !canRace(operand) || access.series.step == 0 || hasBytesToItself(access, turns.accesses);
  });
}

bool RaceChecker::hasBytesToItself(const RepeatedAccess& access, std::span<const RepeatedAccess> all) const {
  const Series& own = access.series;
  const bool writes = own.mode != Mode::Read;
  // A line's hazards are judged series by series, so these must not become one if they would not have.
  if (own.cached && !own.isClose(own.step)) return false;
  if (own.mode == Mode::Atomic || (writes && own.first.overlap(access.reach.shifted(own.step)))) return false;
  const auto conflicts = [&access](const RepeatedAccess& other) {
    return &other != &access && other.buffer == access.buffer && canRace(other.operand) &&
           mayConflict(access, other.series, other.reach);
  };
  if (std::ranges::any_of(all, conflicts)) return false;
  // Among very many neighbours, it is quicker to take the turns one by one.
  i64 patience = 1024;
  const auto visit = [&](const Series& earlier) {
    if (--patience > 0 && mayConflict(access, earlier, earlier.members(0, earlier.count))) patience = 0;
    return false;
  };
  History& history = launch_->historyOf(*access.buffer);
  history.stopWalking();
  const Region near = own.cached || history.anyCached ? linesOf(access.reach) : access.reach;
  history.writes.sweep(near, visit);
  if (writes) history.reads.sweep(near, visit);
  return patience > 0;
}

void RaceChecker::on(const TurnsSkipped& turns) const {
  for (const RepeatedAccess& access : turns.accesses) {
    if (enabled_ && canRace(access.operand) && access.series.step != 0)
      launch_->historyOf(*access.buffer).of(access.series.mode).addAll(access.series);
  }
}

void RaceChecker::checkEach(const Actor& actor, std::span<const Touch> touches, Footprint::CubeOrder cube,
                            CoreClocks& clocks, const UnitFlags* units, const TensorOrigins* tensors) {
  // Sources come first, and a gather has thousands.
  const std::span fromFirstWrite(
      std::ranges::find_if(touches, [](const Touch& touch) { return touch.mode() != Mode::Read; }),
      touches.end());
  for (const Touch& touch : touches)
    check({actor, touch, cube, clocks, units, tensors, readsInPlace(touch, fromFirstWrite)});
}

void RaceChecker::checkOutsideCycle(const Current& now, History& history) {
  Cycle& cycle = history.cycle;
  if (cycle.running())
    cycle.leave([&history](const Cycle::Access& access) { addUncompared(access, history); });
  checkAndAdd(now, history);
  if (cycle.rests()) return;
  const Actor& actor = now.actor;
  const Operand& operand = *now.touch.operand;
  const Space space = operand.start.space;
  // The next turn might be judged otherwise, or would not stand in for this one.
  if (now.touch.races || usesUnitFlag(now.cube) || space == Space::SSBUF || operand.mode == Mode::Atomic ||
      actor.party != ThreadParty{} || actor.traits.unchecked || actor.traits.polls)
    return cycle.restart();
  cycle.learn({actor, now.mannerInCycle(), now.inPlace, now.touch.region},
              [this, space](const Cycle::Access& later, const Cycle::Access& earlier) {
                return alwaysOrdered(later.actor, later.manner.cube, earlier.actor, earlier.manner.cube,
                                     space);
              });
}

void RaceChecker::checkAgainstHistory(const Current& now, History& history) {
  const Actor& actor = now.actor;
  const Operand& operand = *now.touch.operand;
  const Region& region = now.touch.region;
  history.stopWalking();
  const bool mayBePolled =
      pollable_ && (operand.start.space == Space::GM || operand.start.space == Space::SSBUF);
  if (mayBePolled && actor.traits.polls) return observe(now, history);
  // A polling read must not see a write that has been overwritten, and a series loses only its first members.
  if (mayBePolled && operand.mode == Mode::Write) history.unfoldWrites(region, true);

  const Clock& known = now.clocks.known(actor.queue());
  if (operand.cached || history.anyCached) caches_.check(actor, now.touch, known, history);
  const Manner manner(operand, now.cube);
  const auto visit = [&](Series& earlier) __attribute__((always_inline)) {
    const bool commute =
        operand.mode == earlier.mode && operand.mode != Mode::Write && earlier.sameAtomic(operand.atomic);
    if (!commute && !whollyBefore(earlier, known)) compare(now, earlier);
    // The instruction's own write has yet to be held against this read.
    if (now.inPlace && commute && !whollyBefore(earlier, known)) return false;
    return standsInFor(actor, manner, earlier) && earlier.dropCoveredBy(region);
  };
  if (operand.mode != Mode::Read && history.onlyUpdatesLike(manner)) {
    history.writes.sweepOwn(actor, region.span(), visit);
  } else {
    history.writes.sweep(region, visit);
  }
  if (operand.mode == Mode::Read) {
    history.reads.sweepOwn(actor, region.span(), visit);
  } else {
    history.reads.sweep(region, visit);
  }
  if (mayBePolled && operand.mode != Mode::Read) return publish(now, history);
  history.add(actor, manner, region);
}

// Seeing a scalar store proves the earlier ones complete; a copy may overtake those before it.
void RaceChecker::publish(const Current& now, History& history) {
  const u32 queue = now.actor.queue();
  const Clock known = now.actor.pipe == Pipe::S ? now.clocks.done(queue) : now.clocks.known(queue);
  history.anyCached |= now.touch.operand->cached;
  history.writes.add(now.actor, Manner(*now.touch.operand, now.cube), now.touch.region, &known);
}

// A polling read follows the other cores' writes that it sees, and whatever preceded those.
void RaceChecker::observe(const Current& now, History& history) {
  const Actor& actor = now.actor;
  history.notePoll(actor, now.touch.region.span());
  history.unfoldWrites(now.touch.region, false);
  const auto visit = [&](Series& write) {
    if (write.actor.core == actor.core || !write.publication) {
      compare(now, write);
    } else if (write.first.overlap(now.touch.region)) {
      now.clocks.known(actor.queue()).learn(write.publication->known.publish());
      std::vector<Moment>& observers = write.publication->observers;
      if (std::ranges::find(observers, actor.core, &Moment::core) == observers.end())
        observers.push_back(endOfPoll(actor));
      caches_.noteObserved(actor, now.touch, write);
    }
    return false;
  };
  history.writes.sweep(now.touch.region, visit);
}

void RaceChecker::compare(const Current& now, const Series& earlier) {
  const Actor& actor = now.actor;
  if (isLeftToThreads(actor.party, earlier.actor.party)) return;
  Range members = unorderedMembers(earlier, actor, now.clocks.known(actor.queue()));
  if (!members.empty()) members = members & earlier.membersNear(now.touch.region.span());
  if (members.empty()) return;
  const std::optional<Range> bytes = earlier.members(members.begin, members.end).overlap(now.touch.region);
  if (!bytes || orderedByHardware(now, earlier, *bytes)) return;
  if (orderedByAutoSync(actor, earlier.actor)) {
    now.clocks.order(earlier.actor.queue(), actor.queue());
  } else if (!isLibraryMessage(now, earlier.actor, *bytes)) {
    report(now, earlier, *bytes);
  }
}

// In SSBuffer, the Matmul API's client fills in its last message after it has posted it.
bool RaceChecker::isLibraryMessage(const Current& now, const Actor& earlier, Range bytes) const {
  const Space space = now.touch.buffer->space;
  if (space != Space::SSBUF) return space == Space::GM && caches_.inMailbox(bytes.begin);
  const Frame& one = context_->verdict.stacks.top(now.actor.stack);
  const Frame& other = context_->verdict.stacks.top(earlier.stack);
  return one.library && other.library && (one.is(FrameRole::Server) || other.is(FrameRole::Server));
}

// Of two accesses by one core.
bool RaceChecker::alwaysOrdered(const Actor& actor, const Footprint::CubeOrder& cube, const Actor& earlier,
                                const Footprint::CubeOrder& earlierCube, Space space) const {
  if (actor.pipe != earlier.pipe) return false;
  switch (actor.pipe) {
    case Pipe::S: return true;
    case Pipe::V: return infoOf(context_->soc.chip).vectorPipeInOrder;
    // The Matmul API's transposing loads each write a spare fractal, and rely on the next to overwrite it.
    case Pipe::MTE1: return actor.opcode == earlier.opcode;
    case Pipe::M: return space == Space::L0C && cube.accumulates && earlierCube.fillsPipeline;
    default: return false;
  }
}

bool RaceChecker::orderedByHardware(const Current& now, const Series& earlier, Range bytes) const {
  const Actor& actor = now.actor;
  const Space space = now.touch.buffer->space;
  if (actor.core != earlier.actor.core) return false;
  if (alwaysOrdered(actor, now.cube, earlier.actor, earlier.cube, space)) return true;
  if (space != Space::L0C || !usesUnitFlag(now.cube) || !usesUnitFlag(earlier.cube)) return false;
  const bool bothMad = actor.pipe == Pipe::M && earlier.actor.pipe == Pipe::M;
  // The fixpipe waits for full and mad for empty. Two mads are ordered if a fixpipe has come between.
  const bool full = now.units->full(bytes.begin);
  return actor.pipe == Pipe::FIX ? full : !full && (!bothMad || earlier.cube.unitFlag == UnitFlag::Flip);
}

bool RaceChecker::orderedByAutoSync(const Actor& actor, const Actor& earlier) const {
  if (!context_->autoSync || actor.core != earlier.core || !actor.traits.tensorApi ||
      !earlier.traits.tensorApi)
    return false;
  if (context_->shape.kindOf(actor.core) != CoreKind::Vector) return false;
  const auto [lower, higher] = std::minmax(actor.pipe, earlier.pipe);
  if (lower == Pipe::S) return higher == Pipe::V || higher == Pipe::MTE2 || higher == Pipe::MTE3;
  return lower == Pipe::V && higher == Pipe::V;
}

void RaceChecker::report(const Current& now, const Series& earlier, Range bytes) {
  const Actor& actor = now.actor;
  const Mode mode = now.touch.mode();
  now.touch.races = true;
  launch_->noteRace(*now.touch.buffer);
  if (earlier.mode != Mode::Write) {
    const TaskId task = launch_->task->id;
    undefinedReads_->excuse(*now.touch.buffer, now.touch.region.span(), earlier.actor.stack,
                            {task.lane, task.tick - 1});
  }
  Finding* finding = context_->reportPair(actor, earlier.actor, [&] {
    const i64 member = earlier.membersNear(bytes).end - 1;
    Actor other = earlier.actor;
    other.epoch = earlier.epochOf(member);
    const auto named = [&](const Actor& side) {
      return side.party.isThread != 0 ? launch_->nameThread(side, now.touch.buffer->space, bytes.begin)
                                      : side;
    };
    return fault::Race{*now.touch.buffer,
                       bytes,
                       context_->siteOf(named(actor), nounOf(mode), now.touch.region.span()),
                       mode,
                       context_->siteOf(named(other), nounOf(earlier.mode), earlier.member(member).span()),
                       earlier.mode,
                       advice_.assumptionOf(actor, now.touch, earlier),
                       now.tensors != nullptr
                           ? now.tensors->nameOf(now.touch.buffer->space, bytes, context_->verdict.stacks)
                           : ""};
  });
  if (finding != nullptr) advice_.advise(*finding, actor, earlier, bytes, now.clocks);
}

}  // namespace npusan
