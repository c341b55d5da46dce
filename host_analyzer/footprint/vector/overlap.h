// How the source and the destination of one instruction may overlap. Each check is about a source,
// given by its place among the footprint's operands, and the footprint's last operand.
#pragma once

#include <functional>

#include "host_analyzer/footprint/vector/lanes.h"

namespace npusan::lanes {

// By default a repeat's source and destination are identical or disjoint, and no repeat reads what an
// earlier one wrote.
struct Leeway {
  bool withinRepeat = false;
  bool acrossRepeats = false;
};

// Lanes of different sizes cannot be identical. Narrowing may start in place, and widening is safe
// for as long as no later repeat needs the bytes that it overwrites.
inline Leeway leewayOfSizes(const Layout& dst, const Layout& src) {
  return {.withinRepeat = dst.laneBits > src.laneBits ||
                          (dst.laneBits < src.laneBits && dst.start.offset == src.start.offset)};
}

// Lists the bytes of one repeat, in the order of their lanes.
using BytesOfRepeat = std::function<void(i64 repeat, std::vector<Range>& bytes)>;

BytesOfRepeat bytesOfRepeat(const Enabled& enabled, const Layout& layout);

// Whether the stretches of UB that the two operands span meet.
bool comesNearDst(const Footprint& footprint, u32 source);

void checkOverlap(Footprint& footprint, i64 repeats, const BytesOfRepeat& dst, const BytesOfRepeat& src,
                  Leeway leeway);
void checkOverlap(Footprint& footprint, u32 source, const Enabled& enabled, const Layout& dst,
                  const Layout& src, Leeway leeway);

void requireDisjoint(Footprint& footprint, u32 source);

}  // namespace npusan::lanes
