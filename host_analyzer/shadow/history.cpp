#include "host_analyzer/shadow/history.h"

namespace npusan {

Range Series::membersNear(Range range) const {
  if (count == 1) return {0, span.meets(range) ? 1 : 0};
  return Range{floorDivide(range.begin - first.span().end, step) + 1,
               floorDivide(range.end - 1 - span.begin, step) + 1} &
         Range{0, count};
}

bool Series::extend(const Actor& next, const Region& region) {
  if (next.stack != actor.stack || next.core != actor.core || next.opcode != actor.opcode ||
      next.epoch <= actor.epoch) {
    return false;
  }
  const i64 distance = region.span().begin - span.begin;
  const bool continues =
      count > 1 ? distance == count * step && next.epoch == epochOf(count)
                : distance > 0 && distance <= 2 * span.size() && first.dims().size() < Region::kMaxRank;
  if (!continues || !first.sameShape(region)) return false;
  if (count++ == 1) {
    step = distance;
    epochStep = next.epoch - actor.epoch;
  }
  span.end = region.span().end;
  return true;
}

bool Series::dropCoveredBy(const Region& region) {
  if (!region.covers(first)) return false;
  if (count == 1 || (region.dense() && region.span().end >= span.end)) return true;
  const u32 covered = region.dense() ? (region.span().end - first.span().end) / step + 1 : 1;
  actor.epoch = epochOf(covered);
  first = member(covered);
  span.begin = first.span().begin;
  count -= covered;
  return false;
}

void SeriesIndex::insert(Series series) {
  if (recent_.size() < kRecent) {
    recent_.push_back(std::move(series));
    return;
  }
  Series& aged = recent_[nextToAge_++ % kRecent];
  // Powers of 4 keep the classes few.
  const i64 widest = i64{1} << roundUp(std::bit_width(static_cast<u64>(aged.span.size())), 2);
  const i64 begin = aged.span.begin;
  older_[widest].emplace(begin, std::exchange(aged, std::move(series)));
}

}  // namespace npusan
