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
  bool extend(const Actor& next, const Region& region);

  // Drops the first members if `region` covers them. True if none is left.
  bool dropCoveredBy(const Region& region);
};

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

// Finds series by address.
class SeriesIndex {
 public:
  // Calls `visit` on each series whose span meets `range`, and erases those for which it returns true.
  template <class Visitor>
  void sweep(Range range, Visitor&& visit) {
    for (size_t i = 0; i < recent_.size();) {
      if (recent_[i].span.meets(range) && visit(recent_[i])) {
        if (i + 1 < recent_.size()) recent_[i] = std::move(recent_.back());
        recent_.pop_back();
      } else {
        ++i;
      }
    }
    for (auto& [widest, members] : older_) {
      for (auto it = members.upper_bound(range.begin - widest);
           it != members.end() && it->first < range.end;) {
        it = it->second.span.meets(range) && visit(it->second) ? members.erase(it) : std::next(it);
      }
    }
  }

  // The series that may still grow.
  std::span<Series> recent() { return recent_; }

  void insert(Series series);

 private:
  static constexpr size_t kRecent = 16;

  std::vector<Series> recent_;
  size_t nextToAge_ = 0;
  // By a bound on the span's size, then by its start when it was filed. Spans only shrink after that.
  std::map<i64, std::multimap<i64, Series>> older_;
};

struct History {
  SeriesIndex reads;
  SeriesIndex writes;  // and atomic updates
  bool anyCached = false;

  SeriesIndex& of(Mode mode) { return mode == Mode::Read ? reads : writes; }
};

}  // namespace npusan
