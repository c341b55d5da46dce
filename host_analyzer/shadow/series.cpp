#include "host_analyzer/shadow/series.h"

namespace npusan {
namespace {

// A write is complete for whoever follows a poll that has seen it.
template <class Knowledge>
bool followsPollOfOtherLaunch(const Publication& publication, const Knowledge& known) {
  return std::ranges::any_of(publication.otherObservers, [&known](const auto& observer) {
    const auto& [who, poll] = observer;
    return known.reachedBy(who.first, poll.core, poll.queue) >= poll.epoch;
  });
}

}  // namespace

bool Publication::extend(u32 member, const Clock& next) {
  if (!observers.empty() || !otherObservers.empty() || !next.others.sharesRowsWith(known.others))
    return false;
  if (member > 1) return knownTo(member).own == next.own;
  for (size_t i = 0; i < step.size(); ++i) step[i] = next.own[i] - known.own[i];
  return true;
}

Range Series::membersNear(Range range) const {
  if (count == 1) return {0, span.meets(range) ? 1 : 0};
  return Range{floorDivide(range.begin - first.span().end, step) + 1,
               floorDivide(range.end - 1 - span.begin, step) + 1} &
         Range{0, count};
}

Series Series::slice(Range part) const {
  Series result = *this;
  if (publication) result.publication = std::make_shared<Publication>(*publication);
  result.count = part.end;
  result.span.end = member(part.end - 1).span().end;
  result.dropFirst(part.begin);
  return result;
}

std::vector<Series> Series::unfoldedAt(const Region& region) const {
  std::vector<Series> parts;
  const Range near = membersNear(region.span());
  if (count == 1 || near.empty() || !members(near.begin, near.end).overlap(region)) return parts;
  if (near.begin > 0) parts.push_back(slice({0, near.begin}));
  for (i64 member = near.begin; member < near.end; ++member) parts.push_back(slice({member, member + 1}));
  if (near.end < count) parts.push_back(slice({near.end, count}));
  return parts;
}

void Series::dropFirst(u32 dropped) {
  if (publication) publication->known = publication->knownTo(dropped);
  actor.epoch = epochOf(dropped);
  first.shift(dropped * step);
  span.begin = first.span().begin;
  count -= dropped;
}

Range unorderedMembers(const Series& series, const Actor& actor, const Clock& known) {
  const bool sameCore = series.actor.core == actor.core;
  if (sameCore && actor.pipe == Pipe::S && series.actor.pipe == Pipe::S) return {};
  if (const Publication* publication = series.publication.get()) {
    const auto seen = [&known](const Moment& observer) { return known.knows(observer); };
    const TaskClock* learnt = known.others.tasks();
    if (std::ranges::any_of(publication->observers, seen) ||
        (learnt != nullptr && followsPollOfOtherLaunch(*publication, *learnt)))
      return {};
  }
  // An instruction does not race with itself.
  return {series.membersUpTo(known.of(series.actor.core)[series.actor.queue()]),
          series.count - (sameCore && series.epochOf(series.count - 1) == actor.epoch ? 1 : 0)};
}

Range unorderedMembers(const Series& series, TaskId launch, const Viewpoint& view) {
  if (const Publication* publication = series.publication.get()) {
    const auto seen = [&](const Moment& poll) {
      return view.reachedBy(launch, poll.core, poll.queue) >= poll.epoch;
    };
    if (std::ranges::any_of(publication->observers, seen) || followsPollOfOtherLaunch(*publication, view))
      return {};
  }
  return {series.membersUpTo(view.reachedBy(launch, series.actor.core, series.actor.queue())), series.count};
}

}  // namespace npusan
