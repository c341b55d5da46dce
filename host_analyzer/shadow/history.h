// One launch's accesses to one buffer that a later access could still conflict with. An access leaves only
// when a later one stands in for it, so no race is forgotten.
#pragma once

#include "host_analyzer/shadow/cycle.h"
#include "host_analyzer/shadow/series_index.h"

namespace npusan {

class OpenLaunch;

struct History {
  // Of the buffer.
  explicit History(Range bounds) : reads(bounds), writes(bounds) {}

  // While the launch runs. The histories of other running launches follow.
  OpenLaunch* launch = nullptr;
  std::unique_ptr<History> next;

  SeriesIndex reads;
  SeriesIndex writes;  // and atomic updates
  Cycle cycle;         // on the chip; what it has taken is in neither until it ends
  bool anyCached = false;
  // Polling reads are not among `reads`. Their bytes are sorted and merged, under the first to read them.
  struct Poll : Range {
    Actor actor;
  };
  std::vector<Poll> polls;

  SeriesIndex& of(Mode mode) { return mode == Mode::Read ? reads : writes; }
  void notePoll(const Actor& actor, Range bytes);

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

  // These together hold exactly the bytes that are still remembered for each instruction.
  void forEachSeries(const std::function<void(const Series&)>& visit) const {
    writes.forEach(visit);
    reads.forEach(visit);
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
