#include "emulator/threads/warp.h"

namespace npusan::model {

void recordAccesses(const Warp& warp, u8 number, LaneSet lanes, ThreadRecordSink sink) {
  while (lanes != 0) {
    const LaneStep& first = warp.lanes[std::countr_zero(lanes)].step;
    WarpScatter all{static_cast<ThreadOp>(first.op), number, 0, {first.space, first.address}, first.size};
    i64 taken = 0;
    i32 stride = 0;
    bool even = true;
    forEachLane(lanes, [&](u32 lane) {
      const LaneStep& step = warp.lanes[lane].step;
      const auto offset = static_cast<i64>(step.address - first.address);
      if (step.space != first.space || step.size != first.size || offset != static_cast<i32>(offset)) return;
      all.lanes |= 1U << lane;
      all.offsets[lane] = static_cast<i32>(offset);
      if (taken == 1) stride = static_cast<i32>(offset);
      even &= offset == taken++ * stride;
    });
    lanes &= ~all.lanes;
    if (first.space == Space::Stack || first.size == 0) continue;
    if (even) {
      sink(first.site, WarpAccess{all.op, number, all.lanes, all.address, all.size, stride});
    } else {
      sink(first.site, all);
    }
  }
}

}  // namespace npusan::model
