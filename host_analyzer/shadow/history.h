// The accesses to one buffer that a later access could still conflict with. An access leaves only
// when a later one stands in for it, so no race is forgotten.
#pragma once

#include "host_analyzer/shadow/series_index.h"

namespace npusan {

struct History {
  SeriesIndex reads;
  SeriesIndex writes;  // and atomic updates
  bool anyCached = false;
  // Polling reads are not among `reads`. Their bytes are sorted and merged.
  bool polled = false;
  std::vector<Range> polledBytes;

  SeriesIndex& of(Mode mode) { return mode == Mode::Read ? reads : writes; }
  void notePoll(Range bytes);

  // Remembers an access that has been compared with those before it.
  [[gnu::always_inline]] void add(const Actor& actor, const Manner& manner, const Region& region) {
    anyCached |= manner.cached;
    const Series* grown = of(manner.mode).add(actor, manner, region, nullptr);
    if (grown != nullptr && grown->count % kLookAheadEvery == kFirstLookAhead) lookAhead(*grown);
  }

  // A loop often has the bytes ahead of it to itself. This remembers its next access if there is nothing
  // to compare it with, not even in its cache lines.
  [[gnu::always_inline]] bool addIfClear(const Actor& actor, const Manner& manner, const Region& region) {
    return walking_ != nullptr && region.span().end <= clearUntil_ &&
           walking_->extendAgain(actor, manner, region);
  }
  // Before any other change.
  void stopWalking() { walking_ = nullptr; }

  // Notes a write or an atomic update. True while all so far are the same kind of update, of which
  // none conflicts with another.
  bool onlyUpdatesLike(const Manner& manner) {
    if (!firstWrite_) firstWrite_ = manner;
    onlyUpdates_ = onlyUpdates_ && manner.mode == Mode::Atomic && manner.sameAtomic(firstWrite_->atomic);
    return onlyUpdates_;
  }

  // Makes each write that overlaps `region` a series of its own. A write that covers the first member of
  // a series can leave it to Series::dropCoveredBy.
  void unfoldWrites(const Region& region, bool unlessFirstIsCovered);

  // Calls `visit(actor, mode, atomic, region)` with regions that together hold exactly the bytes still
  // remembered for each instruction. The actor is the first execution that a region holds.
  template <class Visitor>
  void forEachAccess(Visitor&& visit) const {
    const auto visitSeries = [&visit](const Series& series) {
      visit(series.actor, series.mode, series.atomic, series.members(0, series.count));
    };
    writes.forEach(visitSeries);
    reads.forEach(visitSeries);
  }

 private:
  static constexpr u32 kFirstLookAhead = 3;
  static constexpr u32 kLookAheadEvery = 8;

  void lookAhead(const Series& series);

  SeriesIndex* walking_ = nullptr;
  i64 clearUntil_ = 0;
  std::optional<Manner> firstWrite_;
  bool onlyUpdates_ = true;
};

}  // namespace npusan
