// The unit of the access history.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/footprint/footprint.h"
#include "host_analyzer/order/task_clock.h"

namespace npusan {

// What a polling read learns by seeing a write.
struct Publication {
  Clock known;        // to the writer of the first member
  CoreEpochs step{};  // what each further member adds to the epochs of its own core
  // The polls that have seen it, in this launch and in others. A write that has any stands alone.
  std::vector<Moment> observers;
  std::map<std::pair<TaskId, u32>, Moment> otherObservers;  // by launch and core

  Clock knownTo(u32 member) const {
    Clock clock = known;
    for (size_t i = 0; i < step.size(); ++i) clock.own[i] += member * step[i];
    return clock;
  }
  // Adds a write, if what it knows has advanced as evenly as the writes have.
  bool extend(u32 member, const Clock& next);
};

// How an instruction touches its bytes, wherever they are.
struct Manner {
  Manner(const Operand& operand, Footprint::CubeOrder order)
      : mode(operand.mode), cached(operand.cached), atomic(operand.atomic), cube(order) {}

  Mode mode;
  bool cached;
  AtomicMode atomic;
  Footprint::CubeOrder cube;

  bool sameAtomic(AtomicMode other) const { return atomic.type == other.type && atomic.op == other.op; }
  [[gnu::always_inline]] bool sameManner(const Manner& other) const {
    return mode == other.mode && cached == other.cached && sameAtomic(other.atomic) && cube == other.cube;
  }
};

// Accesses of one shape by one instruction, evenly spaced in address and in time. A loop that
// walks through a buffer leaves one of these, however long it runs.
struct Series : Manner {
  Series(const Actor& by, const Manner& manner, const Region& region)
      : Manner(manner), span(region.span()), actor(by), first(region) {}

  Range span;
  Actor actor;  // of the first member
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

  // Accesses that are further apart begin no series: their spans would overlap in the index.
  bool isClose(i64 distance) const { return distance > 0 && distance <= 2 * first.span().size(); }

  // Adds an access that continues the series. `published` is given if a polling read may see it.
  [[gnu::always_inline]] bool extend(const Actor& next, const Manner& manner, const Region& region,
                                     const Clock* published) {
    const i64 distance = region.span().begin - span.begin;
    const bool continues =
        count > 1 ? distance == count * step && next.epoch == epochOf(count)
                  : isClose(distance) && next.epoch > actor.epoch && first.dims().size() < Region::kMaxRank;
    if (!continues || next.core != actor.core || next.stack != actor.stack || next.opcode != actor.opcode ||
        !sameManner(manner) || !first.sameShape(region))
      return false;
    if (published != nullptr && (!publication || !publication->extend(count, *published))) return false;
    if (count++ == 1) {
      step = distance;
      epochStep = next.epoch - actor.epoch;
    }
    span.end = region.span().end;
    return true;
  }

  // Drops the first members if `region` covers them. True if none is left.
  [[gnu::always_inline]] bool dropCoveredBy(const Region& region) {
    if (!region.covers(first)) return false;
    if (count == 1 || (region.dense() && region.span().end >= span.end)) return true;
    dropFirst(region.dense() ? (region.span().end - first.span().end) / step + 1 : 1);
    return false;
  }

  // Some of the members, as a series of their own.
  Series slice(Range part) const;
  // Cut so that each member near `region` is a series of its own. Empty if none overlaps it.
  std::vector<Series> unfoldedAt(const Region& region) const;

 private:
  void dropFirst(u32 dropped);
};

inline bool whollyBefore(const Series& series, const Clock& known) {
  return known.knows({series.actor.core, series.actor.queue(), series.epochOf(series.count - 1)});
}

// The members of a series that may not be complete when `actor`, knowing `known`, starts.
Range unorderedMembers(const Series& series, const Actor& actor, const Clock& known);
// The same for a series of another launch.
Range unorderedMembers(const Series& series, TaskId launch, const Viewpoint& view);

}  // namespace npusan
