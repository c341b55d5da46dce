#include "host_analyzer/shadow/definedness.h"

namespace npusan {

bool Definedness::searchesAllDefined(const Region& region) const {
  if (holds(region, false)) return false;
  if (region.dense()) noteSolid(region.span());
  return true;
}

void Definedness::noteSolid(Range range) const {
  if (range.begin <= solid_.end && solid_.begin <= range.end) {
    solid_ = {std::min(solid_.begin, range.begin), std::max(solid_.end, range.end)};
  } else if (range.size() > solid_.size()) {
    solid_ = range;
  }
}

void Definedness::storeDeferred() const {
  defined_.assign({deferred_.begin - base_, deferred_.end - base_}, true);
  noteSolid(deferred_);
  deferred_.begin = deferred_.end;
}

void Definedness::assign(Range range, bool defined) {
  catchUp();
  defined_.assign({range.begin - base_, range.end - base_}, defined);
  if (!taints_.empty() && !range.empty()) eraseTaints(range);
}

void Definedness::defineRun(Range run) {
  assign(run, true);
  noteSolid(run);
  deferred_ = {run.end, run.end};
}

bool Definedness::rowsHold(const Region& region, bool defined) const {
  bool found = false;
  region.forEachRow([&](Range run, Dim copies) {
    // Where runs lie close together, it is quicker to look at the gaps as well.
    const Range row{run.begin, run.end + (copies.count - 1) * copies.pitch};
    if (found || (copies.pitch <= PageBitmap::kBytes && !holds(row, defined))) return;
    for (; run.end <= row.end && !found; run = {run.begin + copies.pitch, run.end + copies.pitch})
      found = holds(run, defined);
  });
  return found;
}

void Definedness::defineRows(const Region& region) {
  if (defined_.full()) return;
  region.forEachRow([this](Range run, Dim copies) {
    defined_.assignRuns({run.begin - base_, run.end - base_}, copies, true);
  });
  if (!taints_.empty()) region.forEachRun([this](Range run) { eraseTaints(run); });
}

void Definedness::undefine(Range range, OriginId origin) {
  assign(range, false);
  if (solid_.meets(range)) {
    solid_ =
        std::ranges::max(Range{solid_.begin, range.begin}, Range{range.end, solid_.end}, {}, &Range::size);
    if (solid_.empty()) solid_ = {};
  }
  if (origin == kNeverWritten) return;
  const auto next = taints_.lower_bound(range.begin);
  Taint* previous = next == taints_.begin() ? nullptr : &std::prev(next)->second;
  if (previous != nullptr && previous->end == range.begin && previous->origin == origin) {
    previous->end = range.end;
  } else {
    taints_.emplace_hint(next, range.begin, Taint{range.end, origin});
  }
}

void Definedness::undefineRest(Range range, OriginId origin) {
  for (i64 at = find(range, true); at < range.end; at = find({at, range.end}, true))
    undefine({at, find({at, range.end}, false)}, origin);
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
