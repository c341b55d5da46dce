#include "host_analyzer/shadow/flush_log.h"

namespace npusan {
namespace {

bool anyBetween(const std::vector<Epoch>& sorted, Epoch from, Epoch until) {
  const auto first = std::ranges::lower_bound(sorted, from);
  return first != sorted.end() && *first <= until;
}

}  // namespace

LineMask bytesInLine(const Region& region, i64 line) {
  constexpr i64 kLine = kCacheLineBytes;
  LineMask mask = 0;
  region.clip({line, line + kLine}, [&](const Region& part) {
    part.forEachRun([&](Range run) { mask |= ~LineMask{0} >> (kLine - run.size()) << (run.begin - line); });
  });
  return mask;
}

bool FlushLog::OfCore::allBetween(Epoch from, Epoch until) const { return anyBetween(whole, from, until); }

bool FlushLog::OfCore::between(i64 line, Epoch from, Epoch until) const {
  const auto flushes = byLine.find(line);
  return allBetween(from, until) || (flushes != byLine.end() && anyBetween(flushes->second, from, until));
}

void FlushLog::OfCore::noteSeenStore(i64 line, Epoch store) {
  std::vector<Epoch>& flushes = byLine[line];
  const auto place = std::ranges::lower_bound(flushes, store);
  if (place == flushes.end() || *place != store) flushes.insert(place, store);
}

}  // namespace npusan
