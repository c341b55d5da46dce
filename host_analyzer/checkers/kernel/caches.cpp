#include "host_analyzer/checkers/kernel/caches.h"

namespace npusan {
namespace {

constexpr i64 kLine = kCacheLineBytes;
constexpr Epoch kEnd = ~Epoch{0};

}  // namespace

void CacheChecker::check(const Actor& actor, const Touch& touch, const Clock& known, History& history) {
  const Current now{actor, touch, known};
  const bool cached = touch.operand->cached;
  if (cached && staleLines_ > 0) checkOwnStaleLines(now);
  const auto visit = [&](const Series& earlier) __attribute__((always_inline)) {
    if (cached && earlier.cached && earlier.actor.core == actor.core) return false;
    if (earlier.cached) checkAgainstCached(now, earlier);
    if (cached && earlier.mode != Mode::Read) checkAgainstWrite(now, earlier);
    return false;
  };
  const Region lines = linesOf(touch.region);
  history.writes.sweep(lines, visit);
  if (touch.mode() != Mode::Read) history.reads.sweep(lines, visit);
}

// The earlier access may have left its line in a cache that this one does not go through.
void CacheChecker::checkAgainstCached(const Current& now, const Series& earlier) {
  const u32 holder = earlier.actor.core;
  const FlushLog::OfCore& flushes = flushes_->of(holder);
  const bool inOrder = holder == now.actor.core && now.actor.pipe == Pipe::S;
  const Epoch known = inOrder ? now.actor.epoch : now.known.of(holder)[queueOf(Pipe::S)];
  if (flushes.allBetween(earlier.epochOf(earlier.count - 1), known)) return;
  bool reported = false;
  forEachSharedLine(earlier, now.touch.region, [&](u32 member, i64 line, LineMask bytes) {
    const Epoch epoch = earlier.epochOf(member);
    if (earlier.mode == Mode::Read) {
      if (!flushes.between(line, epoch, kEnd)) markStale(holder, line, {now.actor, bytes});
      return;
    }
    if (reported || flushes.between(line, epoch, known)) return;
    const bool sameBytes = (bytes & bytesInLine(earlier.member(member), line)) != 0;
    // On the same bytes, two unordered accesses are a plain race.
    const bool races = epoch > known && (bytes & bytesInLine(earlier.members(0, earlier.count), line)) != 0;
    if (races || (!sameBytes && now.touch.mode() == Mode::Read)) return;
    report(sameBytes ? Hazard::NotWrittenBack : Hazard::FalseSharing, now, earlier.actor, line,
           bytesInLine(earlier.member(member), line));
    reported = true;
  });
}

// This access may fill its line before an unordered write to other bytes of it lands.
void CacheChecker::checkAgainstWrite(const Current& now, const Series& write) {
  const Range members = unorderedMembers(write, now.actor, now.known);
  if (members.empty()) return;
  const Region unordered = write.members(members.begin, members.end);
  const Range lines = wholeLines(now.touch.region.span()) & wholeLines(write.span);
  for (i64 line = lines.begin; line < lines.end; line += kLine) {
    const LineMask written = bytesInLine(unordered, line);
    if (written == 0 || (written & bytesInLine(now.touch.region, line)) != 0) continue;
    if (now.touch.mode() == Mode::Read) {
      markStale(now.actor.core, line, {write.actor, written});
    } else if (!write.cached) {
      report(Hazard::FalseSharing, now, write.actor, line, written);
    }
  }
}

void CacheChecker::checkOwnStaleLines(const Current& now) {
  auto& stale = missed_[now.actor.core];
  const Range lines = wholeLines(now.touch.region.span());
  for (i64 line = lines.begin; line < lines.end && !stale.empty(); line += kLine) {
    const auto missed = stale.find(line);
    if (missed == stale.end()) continue;
    const LineMask bytes = bytesInLine(now.touch.region, line);
    const bool loads = now.touch.mode() == Mode::Read;
    for (const MissedWrite& write : missed->second) {
      const bool ordered = now.known.knows(write.actor.moment()) ||
                           (write.actor.core == now.actor.core && write.actor.pipe == Pipe::S);
      if (ordered && (write.bytes & (loads ? bytes : ~bytes)) != 0) {
        report(loads ? Hazard::NotInvalidated : Hazard::StaleWriteBack, now, write.actor, line, write.bytes);
      }
    }
  }
}

void CacheChecker::checkEnd() const {
  if (context_->dropsCache) checkDrop(nullptr);
}

void CacheChecker::checkDrop(const Actor* dci) const {
  for (Buffer* buffer : launch_->touched()) {
    launch_->historyOf(*buffer).forEachSeries([&](const Series& series) {
      if (series.cached && series.mode == Mode::Write && (dci == nullptr || series.actor.core == dci->core))
        checkWrittenBack(*buffer, series, dci);
    });
  }
}

void CacheChecker::checkWrittenBack(const Buffer& buffer, const Series& stores, const Actor* dci) const {
  const FlushLog::OfCore& flushes = flushes_->of(stores.actor.core);
  for (u32 member = 0; member < stores.count; ++member) {
    const Range bytes = stores.member(member).span();
    for (i64 line = lineAt(bytes.begin); line < bytes.end; line += kLine) {
      if (inMailbox(line) || flushes.between(line, stores.epochOf(member), kEnd)) continue;
      return context_->report(stores.actor, [&] {
        return fault::DroppedStore{
            context_->verdict.stacks, buffer, line, context_->siteOf(stores.actor, "write", bytes),
            dci != nullptr ? context_->siteOf(*dci, "issue")
                           : hostSite("launch", context_->kernel, context_->launchedAt)};
      });
    }
  }
}

// More cores than a chip has can write one line with one instruction only in a race.
void CacheChecker::markStale(u32 core, i64 line, const MissedWrite& write) {
  constexpr u32 kMostWriters = 128;
  ++staleLines_;
  std::vector<MissedWrite>& missed = missed_[core][line];
  u32 writers = 0;
  for (MissedWrite& known : missed) {
    if (known.actor.stack != write.actor.stack) continue;
    if (known.actor.core == write.actor.core) {
      known.bytes |= write.bytes;
      return;
    }
    ++writers;
  }
  if (writers < kMostWriters) missed.push_back(write);
}

void CacheChecker::noteFlush(const Actor& actor, const CacheFlush& flush) {
  if (flush.address.space != Space::GM) return;
  if (flush.discards) checkDrop(&actor);
  if (flush.entireCache) {
    flushes_->of(actor.core).whole.push_back(actor.epoch);
    missed_[actor.core].clear();
  } else if (const i64 line = lineAt(static_cast<i64>(flush.address.offset)); !inMailbox(line)) {
    flushes_->of(actor.core).byLine[line].push_back(actor.epoch);
    missed_[actor.core].erase(line);
  }
}

void CacheChecker::noteObserved(const Actor& poll, const Touch& touch, const Series& write) {
  const i64 line = lineAt(write.span.begin);
  if (write.cached) flushes_->of(write.actor.core).noteSeenStore(line, write.actor.epoch);
  if (poll.traits.neverInvalidates)
    report(Hazard::NotInvalidated, {poll, touch, Clock{}}, write.actor, line,
           bytesInLine(write.member(0), line));
}

void CacheChecker::report(Hazard hazard, const Current& now, const Actor& other, i64 line, LineMask written) {
  if (inMailbox(line)) return;
  now.touch.races = true;
  launch_->noteRace(*now.touch.buffer);
  context_->reportPair(now.actor, other, [&] {
    const Mode mode = now.touch.mode();
    const Range bytes{line + std::countr_zero(written), line + kLine - std::countl_zero(written)};
    return fault::CacheHazard{
        hazard,
        context_->verdict.stacks,
        *now.touch.buffer,
        line,
        context_->siteOf(now.actor, nounOf(mode), now.touch.region.span()),
        mode,
        context_->siteOf(other, "write", written != 0 ? std::optional(bytes) : std::nullopt)};
  });
}

}  // namespace npusan
