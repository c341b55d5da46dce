#include "host_analyzer/checkers/threads/thread_races.h"

#include "host_analyzer/findings/diagnostics/threads.h"

namespace npusan {
namespace {

// So many of a line's newest entries are searched for those that make another needless.
constexpr u32 kEntriesSearched = 96;

bool goesThroughCache(ThreadOp op) {
  return op == ThreadOp::Load || op == ThreadOp::LoadBytes || op == ThreadOp::Poll;
}

// What it does next depends on the value, so it follows the writes that gave that.
bool observes(ThreadOp op) {
  return op == ThreadOp::LoadFlag || op == ThreadOp::Poll || op == ThreadOp::Exchange;
}

}  // namespace

Actor LaunchThreads::nameThread(const Actor& actor, Space space, i64 address) {
  if (space != Space::GM && !ub.contains(actor.core)) return actor;
  ThreadShadow& shadow = space == Space::GM ? gm : ub[actor.core];
  const i64 offset = address & (kThreadLine - 1);
  ThreadShadow::Line& line = shadow.lineAt(address - offset);
  Actor named = actor;
  for (ThreadShadow::List* list : {&line.reads, &line.writes, &line.marked}) {
    shadow.sweep(*list, [&](const ThreadShadow::Entry& entry) {
      const ThreadSite& site = sites[entry.site];
      if (entry.core == actor.core && site.actor.stack == actor.stack && site.actor.opcode == actor.opcode &&
          (entry.bytes() >> offset & 1U) != 0)
        named = site.actorOf(entry.core, entry.epoch, entry.threadAt(offset));
      return named.party.isNamed == 0;
    });
  }
  return named;
}

ThreadRaces::ThreadRaces(const CheckerInputs& inputs, LaunchThreads& launch, u32 core)
    : context_(&inputs.context),
      memory_(&inputs.memory),
      undefinedReads_(&inputs.undefined.reads()),
      task_(inputs.launch.task->id),
      launch_(&launch),
      core_(core),
      order_(core, launch.handovers) {}

ThreadRaces::~ThreadRaces() {
  launch_->ub.erase(core_);
  launch_->caches.dropAll(core_);
}

void ThreadRaces::begin(const ThreadsBegin& begin, const SharedEpochs& before) {
  begin_ = begin;
  order_.begin(begin.valid() ? ceilDiv(begin.threads.count(), kWarpLanes) : 0, before);
}

void ThreadRaces::meet(Epoch now, bool ends) {
  order_.meet(now);
  sinceBarrier_.clear();
  if (ends) lastEnd_ = now;
}

void ThreadRaces::flush(const ThreadFlush& flush) {
  flush.entireCache ? launch_->caches.dropAll(core_)
                    : launch_->caches.drop(core_, static_cast<i64>(flush.address) & -kThreadLine);
}

bool ThreadRaces::check(const Actor& actor, const LaneAccesses& access, Marking marking,
                        const Clock& vectorPipe) {
  const u32 site = launch_->sites.numberOf({actor, begin_.threads, access.mode(), marking});
  if (std::ranges::find(sinceBarrier_, actor.stack) == sinceBarrier_.end())
    sinceBarrier_.push_back(actor.stack);
  const bool inGm = access.space == Space::GM;
  // Without fences nothing orders the blocks of a pure kernel, so what would be stale is a race.
  const bool watchesCache = inGm && (begin_.hasFences || !context_->isPureSimt());
  ThreadShadow& shadow = inGm ? launch_->gm : launch_->ub[core_];
  bool races = false;
  forEachLinePart(access, [&](i64 line, const LinePart& part) {
    Current now{access, shadow, line, {part, core_, actor.epoch, site}};
    checkLine(now);
    if (watchesCache) checkCache(now, vectorPipe);
    races |= now.races;
  });
  return races;
}

// A plain write stands in for all that it covers. An access that observes a flag stands in for the writes of
// that flag, which it has seen in whatever order they came.
void ThreadRaces::checkLine(Current& now) {
  const ThreadSite& site = launch_->sites[now.entry.site];
  ThreadShadow::Line& line = now.shadow.lineAt(now.line);
  const bool marked = site.marking == Marking::Marked;
  const bool overwrites = !marked && site.mode != Mode::Read;
  const bool standsIn = overwrites || observes(now.access.op);
  compare(now, line.writes, standsIn);
  if (site.mode != Mode::Read) compare(now, line.reads, overwrites);
  if (!marked || standsIn) compare(now, line.marked, standsIn);
  ThreadShadow::List& own = marked ? line.marked : overwrites ? line.writes : line.reads;
  if (standsIn) return now.shadow.add(own, now.entry);
  dropRedundant(now, own);
}

void ThreadRaces::compare(Current& now, ThreadShadow::List& list, bool standsIn) {
  const ThreadSite& site = launch_->sites[now.entry.site];
  const LineBytes bytes = now.entry.bytes();
  now.shadow.sweep(list, [&](Entry& earlier) {
    if ((earlier.bytes() & bytes) == 0) return true;
    const ThreadSite& other = launch_->sites[earlier.site];
    if (site.conflictsWith(other) && !precedes(earlier, now.entry)) {
      now.races = true;
      report(now, earlier);
    }
    // Only a plain write conflicts with all that any access does.
    const bool stays = site.marking != Marking::Plain &&
                       (other.marking == Marking::Plain ||
                        (site.marking == Marking::AfterFence && other.marking == Marking::Marked &&
                         other.mode != Mode::Read && !precedes(earlier, now.entry)));
    if (standsIn && !stays && !site.actor.traits.unchecked) earlier.setBytes(earlier.bytes() & ~bytes);
    return true;
  });
}

// An instruction stands in for its own runs that precede it. And where no fence can single one out, two
// unordered runs stand in for all others: whatever races with a third races with one of the two.
void ThreadRaces::dropRedundant(Current& now, ThreadShadow::List& list) {
  struct Cover {
    LineBytes once = 0;
    LineBytes twice = 0;
  } warps, blocks;
  u32 firstBlock = core_;
  LineBytes needed = now.entry.bytes();
  LineBytes taken = 0;
  u32 left = kEntriesSearched;
  now.shadow.sweep(list, [&](Entry& earlier) {
    const LineBytes both = earlier.bytes() & now.entry.bytes();
    if (both == 0 || earlier.site != now.entry.site) return --left > 0;
    if (precedes(earlier, now.entry)) {
      earlier.setBytes(earlier.bytes() & ~both);
      taken |= both;
    } else if (earlier.core == core_) {
      warps = {warps.once | both, warps.twice | (warps.once & both)};
    } else if (context_->isPureSimt()) {
      if (firstBlock == core_) firstBlock = earlier.core;
      (earlier.core == firstBlock ? blocks.once : blocks.twice) |= both;
    }
    if (!begin_.hasFences) needed &= ~(warps.twice | (blocks.once & blocks.twice));
    return --left > 0 && (needed & ~taken) != 0;
  });
  Entry kept = now.entry;
  kept.setBytes(needed);
  if (needed != 0) now.shadow.add(list, kept);
}

void ThreadRaces::checkCache(Current& now, const Clock& vectorPipe) {
  const LineBytes bytes = now.entry.bytes();
  if (now.access.mode() != Mode::Read) {
    return launch_->caches.noteWrite(core_, true, now.line, bytes,
                                     [&] { return actorOf(now.entry, now.entry.origin); });
  }
  if (!goesThroughCache(now.access.op)) return;
  const auto [copy, filled] = launch_->caches.load(core_, now.line, now.entry.epoch);
  if (filled) {
    // The line may have come before these writes did.
    now.shadow.sweep(now.shadow.lineAt(now.line).writes, [&](const Entry& write) {
      if (write.core == core_ || precedes(write, now.entry)) return true;
      copy->stale |= write.bytes() & ~bytes;
      copy->writer = actorOf(write, write.origin);
      return true;
    });
  }
  const Actor writer = copy->writer;
  if ((copy->stale & bytes) == 0 || now.races ||
      (writer.party.isThread == 0 && !vectorPipe.knows(writer.moment())))
    return;
  now.races = true;
  const Range stale = firstRunOf(copy->stale & bytes, now.line);
  const Actor load = actorOf(now.entry, stale.begin - now.line);
  context_->reportPair(load, writer, [&] {
    return fault::StaleThreadLine{*bufferAt(Space::GM, stale.begin), now.line,
                                  context_->siteOf(load, "read", stale), context_->siteOf(writer, "write"),
                                  copy->filled <= lastEnd_};
  });
}

Buffer* ThreadRaces::bufferAt(Space space, i64 address) const {
  return space == Space::GM ? memory_->allocations().near(address) : memory_->onChip(core_, space);
}

void ThreadRaces::report(const Current& now, const Entry& earlier) {
  const LineBytes shared = earlier.bytes() & now.entry.bytes();
  const Range run = firstRunOf(shared, now.line);
  const Range bytes = {run.begin, std::min(run.end, run.begin + now.access.size)};
  Buffer& buffer = *bufferAt(now.access.space, bytes.begin);
  const Actor actor = actorOf(now.entry, bytes.begin - now.line);
  const Actor other = actorOf(earlier, bytes.begin - now.line);
  const Mode earlierMode = launch_->sites[earlier.site].mode;
  for (LineBytes left = earlierMode != Mode::Write ? shared : 0; left != 0;) {
    const Range raced = firstRunOf(left, now.line);
    undefinedReads_->excuse(buffer, raced, other.stack, {task_.lane, task_.tick - 1});
    left &= ~lineBytesOf(raced, now.line);
  }
  context_->reportPair(actor, other, [&] {
    const Mode mode = now.access.mode();
    return fault::ThreadRace{buffer,
                             bytes,
                             {context_->siteOf(actor, nounOf(mode), bytes), mode},
                             {context_->siteOf(other, nounOf(earlierMode), bytes), earlierMode},
                             other.core == core_ ? placeOfBarrier(actor.stack, other.stack) : std::nullopt};
  });
}

// Before the one that comes second in the program, unless they are in one line.
std::optional<Frame> ThreadRaces::placeOfBarrier(StackId later, StackId earlier) const {
  if (std::ranges::find(sinceBarrier_, later) < std::ranges::find(sinceBarrier_, earlier))
    std::swap(later, earlier);
  const Stacks& stacks = context_->verdict.stacks;
  const Frame& second = stacks.partingFrame(later, earlier);
  const Frame& first = stacks.partingFrame(earlier, later);
  return first.line == second.line && first.file == second.file ? std::nullopt : std::optional(second);
}

}  // namespace npusan
