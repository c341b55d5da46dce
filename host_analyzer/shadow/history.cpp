#include "host_analyzer/shadow/history.h"

namespace npusan {

Range Series::membersNear(Range range) const {
  if (count == 1) return {0, span.meets(range) ? 1 : 0};
  return Range{floorDivide(range.begin - first.span().end, step) + 1,
               floorDivide(range.end - 1 - span.begin, step) + 1} &
         Range{0, count};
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

void SeriesIndex::age() {
  const u32 slot = nextToAge_++ % kRecent;
  Series& aged = *recent_[slot];
  // Powers of 4 keep the classes few.
  const i64 widest = i64{1} << roundUp(std::bit_width(static_cast<u64>(aged.span.size())), 2);
  const std::pair key(aged.span.begin, aged.actor.core);
  older_[widest].emplace(key, std::move(aged));
  live_ &= ~(1U << slot);
}

void SeriesIndex::recall(const Actor& actor, i64 begin) {
  for (auto& [widest, members] : older_) {
    const auto [first, last] = members.equal_range({begin, actor.core});
    const auto own = std::find_if(
        first, last, [&actor](const auto& entry) { return entry.second.actor.stack == actor.stack; });
    if (own == last) continue;
    emplace(std::move(members.extract(own).mapped()));
    return;
  }
}

void History::notePoll(Range bytes) {
  polled = true;
  const auto first = std::ranges::lower_bound(polledBytes, bytes.begin, {}, &Range::end);
  const auto last = std::ranges::upper_bound(polledBytes, bytes.end, {}, &Range::begin);
  if (first == last) {
    polledBytes.insert(first, bytes);
    return;
  }
  *first = {std::min(first->begin, bytes.begin), std::max(std::prev(last)->end, bytes.end)};
  polledBytes.erase(std::next(first), last);
}

}  // namespace npusan
