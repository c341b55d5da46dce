// When each core of a launch has written back and dropped lines of its data cache.
#pragma once

#include <unordered_map>
#include <vector>

#include "host_analyzer/base/actor.h"
#include "host_analyzer/base/region.h"
#include "host_analyzer/shadow/series.h"

namespace npusan {

constexpr i64 lineAt(i64 address) { return address & -i64{kCacheLineBytes}; }
constexpr Range wholeLines(Range range) {
  return {lineAt(range.begin), lineAt(range.end + kCacheLineBytes - 1)};
}

// All of each line in which the region has a byte, and perhaps parts of the lines beside them.
inline Region linesOf(const Region& region) {
  constexpr i64 kRest = kCacheLineBytes - 1;
  if (!region.dense()) return {region.span().begin - kRest, region.runLength() + 2 * kRest, region.dims()};
  const Range lines = wholeLines(region.span());
  return {lines.begin, lines.size()};
}

using LineMask = u64;  // a bit for each byte of a line
LineMask bytesInLine(const Region& region, i64 line);

// Calls `visit(member, line, bytes of region)` for each line that a cached series shares with a region.
template <class Visitor>
void forEachSharedLine(const Series& series, const Region& region, Visitor visit) {
  const Range lines = wholeLines(region.span());
  const Range members = series.membersNear(lines);
  for (i64 member = members.begin; member < members.end; ++member) {
    const Range shared = wholeLines(series.member(member).span()) & lines;
    for (i64 line = shared.begin; line < shared.end; line += kCacheLineBytes) {
      if (const LineMask bytes = bytesInLine(region, line)) visit(member, line, bytes);
    }
  }
}

class FlushLog {
 public:
  struct OfCore {
    std::vector<Epoch> whole;
    std::unordered_map<i64, std::vector<Epoch>> byLine;

    bool allBetween(Epoch from, Epoch until) const;
    bool between(i64 line, Epoch from, Epoch until) const;
    // To have been seen by another core, a store's line must have been written back.
    void noteSeenStore(i64 line, Epoch store);
  };

  OfCore& of(u32 core) { return cores_[core]; }

 private:
  std::unordered_map<u32, OfCore> cores_;
};

}  // namespace npusan
