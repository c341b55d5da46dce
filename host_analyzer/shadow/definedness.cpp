#include "host_analyzer/shadow/definedness.h"

namespace npusan {

bool Definedness::holds(const Region& region, bool defined) const {
  if (region.dense()) return find(region.span(), defined) < region.span().end;
  bool found = false;
  region.forEachRun([&](Range run) { found = found || find(run, defined) < run.end; });
  return found;
}

void Definedness::undefine(Range range, OriginId origin) {
  assign(range, false);
  if (origin == kNeverWritten) return;
  const auto next = taints_.lower_bound(range.begin);
  Taint* previous = next == taints_.begin() ? nullptr : &std::prev(next)->second;
  if (previous != nullptr && previous->end == range.begin && previous->origin == origin) {
    previous->end = range.end;
  } else {
    taints_.emplace_hint(next, range.begin, Taint{range.end, origin});
  }
}

void Definedness::eraseTaints(Range range) {
  auto taint = taints_.upper_bound(range.begin);
  if (taint != taints_.begin() && std::prev(taint)->second.end > range.begin) --taint;
  while (taint != taints_.end() && taint->first < range.end) {
    if (taint->second.end > range.end) taints_.emplace(range.end, taint->second);
    taint->second.end = range.begin;
    taint = taint->first < range.begin ? std::next(taint) : taints_.erase(taint);
  }
}

std::pair<Range, OriginId> Definedness::stretchAt(Range undefined) const {
  const auto next = taints_.upper_bound(undefined.begin);
  if (next != taints_.begin()) {
    if (const Taint& taint = std::prev(next)->second; taint.end > undefined.begin) {
      return {{undefined.begin, std::min(undefined.end, taint.end)}, taint.origin};
    }
  }
  return {{undefined.begin, next == taints_.end() ? undefined.end : std::min(undefined.end, next->first)},
          kNeverWritten};
}

}  // namespace npusan
