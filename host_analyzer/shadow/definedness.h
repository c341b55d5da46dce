// Which bytes of a buffer hold defined values, and where the undefined ones came from.
#pragma once

#include <map>

#include "host_analyzer/base/byte_set.h"

namespace npusan {

// Names the instruction that first read the undefined bytes a value was made from.
using OriginId = u32;
// No instruction has read these yet.
constexpr OriginId kNeverWritten = 0;
constexpr OriginId kLeftOver = 1;  // in a queue's buffer that has been allocated again
constexpr bool isUnread(OriginId origin) { return origin <= kLeftOver; }

class Definedness {
 public:
  Definedness(Range bounds, bool defined)
      : base_(bounds.begin), defined_(bounds.size(), defined), solid_(defined ? bounds : Range{}) {}

  [[gnu::always_inline]] bool allDefined(const Region& region) const {
    return solid_.contains(region.span()) || searchesAllDefined(region);
  }
  bool anyDefined(const Region& region) const { return holds(region, true); }

  [[gnu::always_inline]] void define(const Region& region) {
    if (solid_.contains(region.span())) return;
    if (!region.dense()) return defineRows(region);
    if (region.span().begin != deferred_.end || !taints_.empty()) return defineRun(region.span());
    deferred_.end = region.span().end;
  }
  void undefine(Range range, OriginId origin);
  // Leaves what is undefined already as it is.
  void undefineRest(Range range, OriginId origin);

  // Calls `visit(range, origin)` for each stretch of undefined bytes in `range`, in rising order.
  template <class Visitor>
  void forEachUndefined(Range range, Visitor&& visit) const {
    for (i64 at = find(range, false); at < range.end; at = find({at, range.end}, false)) {
      const auto [stretch, origin] = stretchAt({at, find({at, range.end}, true)});
      visit(stretch, origin);
      at = stretch.end;
    }
  }

 private:
  struct Taint {
    i64 end;
    OriginId origin;
  };

  [[gnu::always_inline]] i64 find(Range range, bool defined) const {
    catchUp();
    return base_ + defined_.find({range.begin - base_, range.end - base_}, defined);
  }
  [[gnu::always_inline]] bool holds(Range range, bool defined) const {
    return find(range, defined) < range.end;
  }
  [[gnu::always_inline]] bool holds(const Region& region, bool defined) const {
    return region.dense() ? holds(region.span(), defined) : rowsHold(region, defined);
  }
  bool searchesAllDefined(const Region& region) const;
  void noteSolid(Range range) const;
  bool rowsHold(const Region& region, bool defined) const;
  void defineRows(const Region& region);
  void defineRun(Range run);
  void assign(Range range, bool defined);
  [[gnu::always_inline]] void catchUp() const {
    if (!deferred_.empty()) storeDeferred();
  }
  void storeDeferred() const;
  void eraseTaints(Range range);
  // The start of an undefined range that has one origin.
  std::pair<Range, OriginId> stretchAt(Range undefined) const;

  i64 base_;
  mutable ByteSet defined_;
  mutable Range deferred_{-1, -1};  // defined by writes in a row, and not in `defined_` yet
  mutable Range solid_;             // all defined; a loop over the same buffers soon has them all in here
  std::map<i64, Taint> taints_;     // disjoint, by their start
};

}  // namespace npusan
