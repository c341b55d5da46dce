// Footprints of SIMT threads.
#pragma once

#include <bit>

#include "host_analyzer/footprint/footprint.h"
#include "recorder/records/threads.h"

namespace npusan {

// Either record of a warp's access, lane by lane.
struct LaneAccesses {
  explicit LaneAccesses(const WarpAccess& access);
  explicit LaneAccesses(const WarpScatter& access);

  template <class Visitor>
  void forEachLane(Visitor visit) const {
    for (u32 left = lanes; left != 0; left &= left - 1) visit(static_cast<u32>(std::countr_zero(left)));
  }
  Mode mode() const { return isAtomic(op) ? Mode::Atomic : isStore(op) ? Mode::Write : Mode::Read; }
  Operand operandOf(u32 lane) const;
  Range bytesOf(u32 lane) const { return {addresses[lane], addresses[lane] + size}; }

  ThreadOp op;
  u32 warp;
  u32 lanes;
  Space space;
  i64 size;
  std::array<i64, kWarpLanes> addresses;  // of those lanes
};

void describe(const WarpAccess& access, Footprint& footprint);
void describe(const WarpScatter& access, Footprint& footprint);

}  // namespace npusan
