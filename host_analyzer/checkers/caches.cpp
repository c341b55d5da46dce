#include "host_analyzer/checkers/caches.h"

namespace npusan {
namespace {

constexpr i64 kLine = kCacheLineBytes;
constexpr Epoch kEnd = ~Epoch{0};

Range wholeLines(Range range) { return {range.begin & -kLine, (range.end + kLine - 1) & -kLine}; }

bool anyBetween(const std::vector<Epoch>& sorted, Epoch from, Epoch until) {
  const auto first = std::ranges::lower_bound(sorted, from);
  return first != sorted.end() && *first <= until;
}

}  // namespace

bool CacheChecker::Cache::flushedBetween(i64 line, Epoch from, Epoch until) const {
  const auto flushes = lineFlushes.find(line);
  return anyBetween(wholeFlushes, from, until) ||
         (flushes != lineFlushes.end() && anyBetween(flushes->second, from, until));
}

CacheChecker::ByteMask CacheChecker::bytesInLine(const Region& region, i64 line) {
  ByteMask mask = 0;
  region.clip({line, line + kLine}, [&](const Region& part) {
    part.forEachRun([&](Range run) { mask |= ~ByteMask{0} >> (kLine - run.size()) << (run.begin - line); });
  });
  return mask;
}

// Calls `visit(member, line, bytes of region)` for each line that a cached series shares with a region.
template <class Visitor>
void CacheChecker::forEachSharedLine(const Series& series, const Region& region, Visitor visit) {
  const Range lines = wholeLines(region.span());
  const Range members = series.membersNear(lines);
  for (i64 member = members.begin; member < members.end; ++member) {
    const Range shared = wholeLines(series.member(member).span()) & lines;
    for (i64 line = shared.begin; line < shared.end; line += kLine) {
      if (const ByteMask bytes = bytesInLine(region, line)) visit(member, line, bytes);
    }
  }
}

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
  history.writes.sweep(wholeLines(touch.region.span()), visit);
  if (touch.mode() != Mode::Read) history.reads.sweep(wholeLines(touch.region.span()), visit);
}

// The earlier access may have left its line in a cache that this one does not go through.
void CacheChecker::checkAgainstCached(const Current& now, const Series& earlier) {
  const u32 holder = earlier.actor.core;
  const Cache& cache = caches_[holder];
  const bool inOrder = holder == now.actor.core && now.actor.pipe == Pipe::S;
  const Epoch known = inOrder ? now.actor.epoch : now.known.of(holder)[queueOf(Pipe::S)];
  if (anyBetween(cache.wholeFlushes, earlier.epochOf(earlier.count - 1), known)) return;
  bool reported = false;
  forEachSharedLine(earlier, now.touch.region, [&](u32 member, i64 line, ByteMask bytes) {
    const Epoch epoch = earlier.epochOf(member);
    if (earlier.mode == Mode::Read) {
      if (!cache.flushedBetween(line, epoch, kEnd)) markStale(holder, line, {now.actor, bytes});
      return;
    }
    if (reported || cache.flushedBetween(line, epoch, known)) return;
    const bool sameBytes = (bytes & bytesInLine(earlier.member(member), line)) != 0;
    // On the same bytes, two unordered accesses are a plain race.
    const bool races = epoch > known && (bytes & bytesInLine(earlier.members(0, earlier.count), line)) != 0;
    if (races || (!sameBytes && now.touch.mode() == Mode::Read)) return;
    report(sameBytes ? Hazard::NotWrittenBack : Hazard::FalseSharing, now, earlier.actor, line);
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
    const ByteMask written = bytesInLine(unordered, line);
    if (written == 0 || (written & bytesInLine(now.touch.region, line)) != 0) continue;
    if (now.touch.mode() == Mode::Read) {
      markStale(now.actor.core, line, {write.actor, written});
    } else if (!write.cached) {
      report(Hazard::FalseSharing, now, write.actor, line);
    }
  }
}

void CacheChecker::checkOwnStaleLines(const Current& now) {
  auto& stale = caches_[now.actor.core].staleLines;
  const Range lines = wholeLines(now.touch.region.span());
  for (i64 line = lines.begin; line < lines.end && !stale.empty(); line += kLine) {
    const auto missed = stale.find(line);
    if (missed == stale.end()) continue;
    const ByteMask bytes = bytesInLine(now.touch.region, line);
    const bool loads = now.touch.mode() == Mode::Read;
    for (const MissedWrite& write : missed->second) {
      const bool ordered = now.known.knows(write.actor.moment()) ||
                           (write.actor.core == now.actor.core && write.actor.pipe == Pipe::S);
      if (ordered && (write.bytes & (loads ? bytes : ~bytes)) != 0) {
        report(loads ? Hazard::NotInvalidated : Hazard::StaleWriteBack, now, write.actor, line);
      }
    }
  }
}

void CacheChecker::markStale(u32 core, i64 line, const MissedWrite& write) {
  ++staleLines_;
  std::vector<MissedWrite>& missed = caches_[core].staleLines[line];
  const auto same = std::ranges::find_if(missed, [&](const MissedWrite& known) {
    return known.actor.stack == write.actor.stack && known.actor.core == write.actor.core;
  });
  if (same == missed.end()) {
    missed.push_back(write);
  } else {
    same->bytes |= write.bytes;
  }
}

void CacheChecker::noteFlush(const Actor& actor, const CacheFlush& flush) {
  if (flush.address.space != Space::GM) return;
  Cache& cache = caches_[actor.core];
  if (flush.entireCache) {
    cache.wholeFlushes.push_back(actor.epoch);
    cache.staleLines.clear();
  } else if (const i64 line = lineOf(static_cast<i64>(flush.address.offset)); !inMailbox(line)) {
    cache.lineFlushes[line].push_back(actor.epoch);
    cache.staleLines.erase(line);
  }
}

void CacheChecker::noteObserved(const Actor& poll, const Touch& touch, const Series& write) {
  const i64 line = lineOf(write.span.begin);
  if (write.cached) {
    // To have been seen, the store's line must have been written back.
    std::vector<Epoch>& flushes = caches_[write.actor.core].lineFlushes[line];
    const auto place = std::ranges::lower_bound(flushes, write.actor.epoch);
    if (place == flushes.end() || *place != write.actor.epoch) flushes.insert(place, write.actor.epoch);
  }
  if (poll.traits.neverInvalidates) report(Hazard::NotInvalidated, {poll, touch, Clock{}}, write.actor, line);
}

void CacheChecker::report(Hazard hazard, const Current& now, const Actor& other, i64 line) {
  if (inMailbox(line)) return;
  const Mode mode = now.touch.mode();
  scene_->reportPair(Kind::CacheHazard, now.actor, mode, other, Mode::Write, [&] {
    const std::string here = scene_->nameOfCore(now.actor.core);
    const std::string there = scene_->nameOfCore(other.core);
    const std::string bytes = describeRange(Space::GM, now.touch.region.span());
    const std::string action =
        fmt::format("{} on {} {} {}", scene_->instructionOf(now.actor), here, verbOf(mode), bytes);
    const auto dcci = [&](const Actor& actor, std::string_view side) {
      const bool library = scene_->verdict.stacks.top(actor.stack).library;
      return fmt::format("call {} on that line {} {}", library ? "DataCacheCleanAndInvalid" : "dcci", side,
                         npusan::lineOf(scene_->userFrameOf(actor)));
    };
    Finding finding = scene_->finding(
        Kind::CacheHazard, "",
        {scene_->siteOf(now.actor, nounOf(mode), now.touch.region.span()), scene_->siteOf(other, "write")});
    switch (hazard) {
      case Hazard::NotWrittenBack:
        finding.message =
            fmt::format("{} while a scalar store to it may still be in the data cache of {}", action, there);
        finding.fix = dcci(other, "after") + ", and before the synchronisation that follows it";
        break;
      case Hazard::FalseSharing:
        finding.message = fmt::format(
            "{}, in a 64-byte cache line of which {} writes other bytes: writing the line back "
            "can undo one of the two",
            action, there);
        finding.fix =
            "give each writer whole 64-byte lines, or store with st_dev (WriteGmByPassDCache) or a padded "
            "copy";
        break;
      case Hazard::NotInvalidated:
        finding.message =
            fmt::format("{} through a cached line that may be older than the write by {}", action, there);
        finding.fix = dcci(now.actor, "before");
        break;
      case Hazard::StaleWriteBack:
        finding.message = fmt::format(
            "{} into a cached line that may be older than the write by {}, which writing it "
            "back would undo",
            action, there);
        finding.fix = dcci(now.actor, "before");
        break;
    }
    return at(*now.touch.buffer, {line, line + kLine}, std::move(finding));
  });
}

}  // namespace npusan
