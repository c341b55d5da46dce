#include "host_analyzer/checkers/kernel/races.h"

namespace npusan {
namespace {

bool usesUnitFlag(const Footprint::CubeOrder& cube) { return cube.unitFlag >= UnitFlag::Keep; }

// Whether whatever conflicts with `earlier` from now on also conflicts with the new access. A
// read stands in only for itself, so that every racing reader is named. A cached access leaves a
// line in its core's cache, whatever others write.
bool standsInFor(const Actor& actor, const Operand& operand, const Series& earlier) {
  if (earlier.cached && (!operand.cached || actor.core != earlier.actor.core)) return false;
  if (operand.mode == Mode::Write) return !actor.traits.unchecked;
  return operand.mode == earlier.mode && actor.core == earlier.actor.core &&
         actor.stack == earlier.actor.stack && actor.pipe == earlier.actor.pipe;
}

// Races among threads have a checker of their own, and a flag between a thread and the scalar unit is none.
bool isLeftToThreads(ThreadParty a, ThreadParty b) {
  return a.isThread + b.isThread == 2 || (a.isThread != b.isThread && a.isFlag + b.isFlag == 2);
}

bool readsInPlace(const Touch& touch, std::span<const Touch> others) {
  return touch.mode() == Mode::Read && std::ranges::any_of(others, [&touch](const Touch& other) {
           return other.mode() != Mode::Read && other.buffer == touch.buffer &&
                  other.region.span().meets(touch.region.span());
         });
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

void RaceChecker::checkEach(MemoryEvent event) {
  if (event.withinTensors != nullptr) event.touches = *event.withinTensors;
  const Footprint::CubeOrder cube = event.cube;
  // Sources come first, and a gather has thousands.
  const std::span fromFirstWrite(
      std::ranges::find_if(event.touches, [](const Touch& touch) { return touch.mode() != Mode::Read; }),
      event.touches.end());
  for (const Touch& touch : event.touches)
    check({event.actor, touch, cube, *event.clocks, event.units, event.tensors,
           readsInPlace(touch, fromFirstWrite)});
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
  const auto visit = [&](Series& earlier) __attribute__((always_inline)) {
    const bool commute =
        operand.mode == earlier.mode && operand.mode != Mode::Write && earlier.sameAtomic(operand.atomic);
    if (!commute && !whollyBefore(earlier, known)) compare(now, earlier);
    // The instruction's own write has yet to be held against this read.
    if (now.inPlace && commute && !whollyBefore(earlier, known)) return false;
    return standsInFor(actor, operand, earlier) && earlier.dropCoveredBy(region);
  };
  const Manner manner(operand, now.cube);
  if (operand.mode != Mode::Read && history.onlyUpdatesLike(manner)) {
    history.writes.sweepOwn(actor, region.span(), visit);
  } else {
    history.writes.sweep(region.span(), visit);
  }
  if (operand.mode == Mode::Read) {
    history.reads.sweepOwn(actor, region.span(), visit);
  } else {
    history.reads.sweep(region.span(), visit);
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
  history.writes.sweep(now.touch.region.span(), visit);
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

bool RaceChecker::orderedByHardware(const Current& now, const Series& earlier, Range bytes) const {
  const Actor& actor = now.actor;
  if (actor.core != earlier.actor.core) return false;
  if (actor.pipe == Pipe::V && earlier.actor.pipe == Pipe::V)
    return infoOf(context_->soc.chip).vectorPipeInOrder;
  // The Matmul API's transposing loads each write a spare fractal, and rely on the next to overwrite it.
  if (actor.pipe == Pipe::MTE1 && earlier.actor.pipe == Pipe::MTE1)
    return actor.opcode == earlier.actor.opcode;
  if (now.touch.buffer->space != Space::L0C) return false;
  const Footprint::CubeOrder& cube = now.cube;
  const bool bothMad = actor.pipe == Pipe::M && earlier.actor.pipe == Pipe::M;
  if (bothMad && cube.accumulates && earlier.cube.fillsPipeline) return true;
  if (!usesUnitFlag(cube) || !usesUnitFlag(earlier.cube)) return false;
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
