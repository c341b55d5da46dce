#include "host_analyzer/shadow/history.h"

namespace npusan {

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

void History::lookAhead(const Series& series) {
  if (series.step < series.first.span().size()) return;
  constexpr i64 kLine = kCacheLineBytes;
  const i64 from = series.span.end & -kLine;
  clearUntil_ = std::min(reads.clearUntil(from, series), writes.clearUntil(from, series)) & -kLine;
  walking_ = &of(series.mode);
}

void History::unfoldWrites(const Region& region, bool unlessFirstIsCovered) {
  std::vector<Series> parts;
  writes.sweep(region.span(), [&](const Series& series) {
    if (series.count == 1 || (unlessFirstIsCovered && region.covers(series.first))) return false;
    const Range near = series.membersNear(region.span());
    if (near.empty() || !series.members(near.begin, near.end).overlap(region)) return false;
    if (near.begin > 0) parts.push_back(series.slice({0, near.begin}));
    for (i64 member = near.begin; member < near.end; ++member)
      parts.push_back(series.slice({member, member + 1}));
    if (near.end < series.count) parts.push_back(series.slice({near.end, series.count}));
    return true;
  });
  for (Series& part : parts) writes.insert(std::move(part));
}

}  // namespace npusan
