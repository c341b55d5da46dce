#include "host_analyzer/shadow/history.h"

namespace npusan {

void History::notePoll(const Actor& actor, Range bytes) {
  const auto first = std::ranges::lower_bound(polls, bytes.begin, {}, &Range::end);
  const auto last = std::ranges::upper_bound(polls, bytes.end, {}, &Range::begin);
  if (first == last) {
    polls.insert(first, {bytes, actor});
    return;
  }
  *first = {{std::min(first->begin, bytes.begin), std::max(std::prev(last)->end, bytes.end)}, first->actor};
  polls.erase(std::next(first), last);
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
  writes.sweep(region, [&](const Series& series) {
    if (unlessFirstIsCovered && region.covers(series.first)) return false;
    std::vector<Series> unfolded = series.unfoldedAt(region);
    std::ranges::move(unfolded, std::back_inserter(parts));
    return !unfolded.empty();
  });
  for (Series& part : parts) writes.insert(std::move(part));
}

}  // namespace npusan
