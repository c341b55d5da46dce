#include "host_analyzer/shadow/series.h"

namespace npusan {

bool Publication::extend(u32 member, const Clock& next) {
  if (!observers.empty() || !next.others.sharesRowsWith(known.others)) return false;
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
  const auto seen = [&known](const Moment& observer) { return known.knows(observer); };
  if (series.publication && std::ranges::any_of(series.publication->observers, seen)) return {};
  // An instruction does not race with itself.
  return {series.membersUpTo(known.of(series.actor.core)[series.actor.queue()]),
          series.count - (sameCore && series.epochOf(series.count - 1) == actor.epoch ? 1 : 0)};
}

}  // namespace npusan
