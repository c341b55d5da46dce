// The accesses to one buffer that a later access could still conflict with. An access leaves only
// when a later one stands in for it, so no race is forgotten.
#pragma once

#include <bit>
#include <map>
#include <memory>
#include <vector>

#include "host_analyzer/footprint/footprint.h"
#include "host_analyzer/replay/actor.h"
#include "host_analyzer/replay/clock.h"

namespace npusan {

// What a polling read learns by seeing a write.
struct Publication {
  Clock known;  // to the writer
  std::vector<Moment> observers;
};

// Accesses of one shape by one instruction, evenly spaced in address and in time. A loop that
// walks through a buffer leaves one of these, however long it runs.
struct Series {
  Series(const Actor& by, const Operand& operand, Footprint::CubeOrder order, const Region& region)
      : span(region.span()),
        actor(by),
        mode(operand.mode),
        cached(operand.cached),
        atomic(operand.atomic),
        cube(order),
        first(region) {}

  Range span;
  Actor actor;  // of the first member
  Mode mode;
  bool cached;
  AtomicMode atomic;
  Footprint::CubeOrder cube;
  u32 count = 1;
  Epoch epochStep = 0;
  i64 step = 0;
  std::shared_ptr<Publication> publication;
  Region first;

  Epoch epochOf(u32 member) const { return actor.epoch + member * epochStep; }
  Region member(u32 index) const { return first.shifted(index * step); }
  Region members(u32 begin, u32 end) const { return member(begin).repeated({end - begin, step}); }

  // How many members, from the first on, are no later than `epoch`.
  u32 membersUpTo(Epoch epoch) const {
    if (epoch >= epochOf(count - 1)) return count;
    return epoch < actor.epoch ? 0 : (epoch - actor.epoch) / epochStep + 1;
  }
  // The members whose span meets `range`.
  Range membersNear(Range range) const;

  // Adds an access that continues the series. Sparse ones stay apart: their spans would overlap in the index.
  bool extend(const Actor& next, const Region& region) {
    const i64 distance = region.span().begin - span.begin;
    const bool continues = count > 1 ? distance == count * step && next.epoch == epochOf(count)
                                     : distance > 0 && distance <= 2 * span.size() &&
                                           next.epoch > actor.epoch && first.dims().size() < Region::kMaxRank;
    if (!continues || next.core != actor.core || next.opcode != actor.opcode || !first.sameShape(region))
      return false;
    if (count++ == 1) {
      step = distance;
      epochStep = next.epoch - actor.epoch;
    }
    span.end = region.span().end;
    return true;
  }

  // Drops the first members if `region` covers them. True if none is left.
  bool dropCoveredBy(const Region& region);
};

inline bool whollyBefore(const Series& series, const Clock& known) {
  return known.knows({series.actor.core, series.actor.queue(), series.epochOf(series.count - 1)});
}

// The members of a series that may not be complete when `actor`, knowing `known`, starts.
inline std::optional<Region> unorderedPart(const Series& series, const Actor& actor, const Clock& known) {
  const bool sameCore = series.actor.core == actor.core;
  if (sameCore && actor.pipe == Pipe::S && series.actor.pipe == Pipe::S) return std::nullopt;
  const u32 begin = series.membersUpTo(known.of(series.actor.core)[series.actor.queue()]);
  // An instruction does not race with itself.
  const u32 end = series.count - (sameCore && series.epochOf(series.count - 1) == actor.epoch ? 1 : 0);
  if (begin >= end) return std::nullopt;
  const auto seen = [&known](const Moment& observer) { return known.knows(observer); };
  if (series.publication && std::ranges::any_of(series.publication->observers, seen)) return std::nullopt;
  return series.members(begin, end);
}

// Finds series by address. The few newest are in a short list, where nearly all the work is done.
class SeriesIndex {
 public:
  // Calls `visit` on each series whose span meets `range`, and erases those for which it returns true.
  template <class Visitor>
  void sweep(Range range, Visitor&& visit) {
    sweepRecent(range, visit);
    for (auto& [widest, members] : older_) {
      for (auto it = members.upper_bound({range.begin - widest, ~0U});
           it != members.end() && it->first.first < range.end;) {
        it = it->second.span.meets(range) && visit(it->second) ? members.erase(it) : std::next(it);
      }
    }
  }

  // The same for the recent series, and for those that a core began where `range` begins. This
  // costs no more when thousands of other cores have read the same bytes.
  template <class Visitor>
  void sweepOwn(const Actor& actor, Range range, Visitor&& visit) {
    if (!older_.empty()) recall(actor, range.begin);
    sweepRecent(range, visit);
  }

  template <class Visitor>
  void forEach(Visitor&& visit) const {
    for (u32 left = live_; left != 0; left &= left - 1) visit(*recent_[std::countr_zero(left)]);
    for (const auto& [widest, members] : older_) {
      for (const auto& [key, series] : members) visit(series);
    }
  }

  // Offers each recent series to `grow`, until it returns true.
  template <class Grow>
  bool anyRecent(Grow&& grow) {
    // The one that grew last is the likeliest.
    for (u32 left = std::rotr(live_, lastGrown_); left != 0; left &= left - 1) {
      const int slot = (std::countr_zero(left) + lastGrown_) % 32;
      if (!grow(*recent_[slot])) continue;
      lastGrown_ = slot;
      return true;
    }
    return false;
  }

  template <class... Arguments>
  Series& emplace(Arguments&&... arguments) {
    if (live_ == (1U << kRecent) - 1) age();
    const size_t slot = std::countr_one(live_);
    if (slot == recent_.size()) recent_.emplace_back();
    live_ |= 1U << slot;
    return recent_[slot].emplace(std::forward<Arguments>(arguments)...);
  }

 private:
  static constexpr u32 kRecent = 16;

  template <class Visitor>
  void sweepRecent(Range range, Visitor& visit) {
    for (u32 left = live_; left != 0; left &= left - 1) {
      const int slot = std::countr_zero(left);
      if (recent_[slot]->span.meets(range) && visit(*recent_[slot])) live_ &= ~(1U << slot);
    }
  }

  void age();
  void recall(const Actor& actor, i64 begin);

  u32 live_ = 0;  // a bit for each slot of recent_
  u32 nextToAge_ = 0;
  int lastGrown_ = 0;
  std::vector<std::optional<Series>> recent_;
  // By a bound on the span's size, then by its start when it was filed and its core. Spans only shrink after
  // that.
  std::map<i64, std::multimap<std::pair<i64, u32>, Series>> older_;
};

struct History {
  SeriesIndex reads;
  SeriesIndex writes;  // and atomic updates
  bool anyCached = false;
  // Polling reads are not among `reads`. Their bytes are sorted and merged.
  bool polled = false;
  std::vector<Range> polledBytes;

  SeriesIndex& of(Mode mode) { return mode == Mode::Read ? reads : writes; }
  void notePoll(Range bytes);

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
};

}  // namespace npusan
