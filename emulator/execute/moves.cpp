#include "emulator/execute/moves.h"

namespace npusan::model {

void execute(Core& core, const BurstCopy& copy) {
  const u64 bytes = u64{copy.length} * kBlockBytes;
  Address dst = copy.dst;
  Address src = copy.src;
  for (u32 burst = 0; burst < copy.bursts; ++burst) {
    core.copy(dst, src, bytes, copy.atomic);
    dst = dst + bytes + u64{copy.dstGap} * kBlockBytes;
    src = src + bytes + u64{copy.srcGap} * kBlockBytes;
  }
}

}  // namespace npusan::model
