// How the source and the destination of one instruction may overlap. A repeat reads its sources before it
// writes, but repeats follow each other through a pipeline, so none may read what an earlier one wrote. Each
// check is about a source, given by its place among the footprint's operands, and the footprint's last
// operand.
#pragma once

#include <functional>

#include "host_analyzer/footprint/vector/lanes.h"

namespace npusan::lanes {

// Lists the bytes of one repeat.
using BytesOfRepeat = std::function<void(i64 repeat, std::vector<Range>& bytes)>;

BytesOfRepeat bytesOfRepeat(const Enabled& enabled, const Layout& layout);

// Whether the stretches of UB that the two operands span meet.
bool comesNearDst(const Footprint& footprint, u32 source);

void checkOverlap(Footprint& footprint, i64 repeats, const BytesOfRepeat& dst, const BytesOfRepeat& src);
void checkOverlap(Footprint& footprint, u32 source, const Enabled& enabled, const Layout& dst,
                  const Layout& src);

// For an instruction that writes while it is still reading.
void requireDisjoint(Footprint& footprint, u32 source);

}  // namespace npusan::lanes
