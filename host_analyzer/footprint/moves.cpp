#include "host_analyzer/footprint/moves.h"

namespace npusan {
namespace {

constexpr i64 blocks(i64 count) { return count * kBlockBytes; }

}  // namespace

void describe(const BurstCopy& copy, Footprint& footprint) {
  const i64 length = blocks(copy.length);
  footprint.require(copy.bursts <= 4095, "at most 4095 bursts");
  footprint.reads(copy.src).add(0, length, {{copy.bursts, length + blocks(copy.srcGap)}});
  footprint.writes(copy.dst, 0, copy.atomic).add(0, length, {{copy.bursts, length + blocks(copy.dstGap)}});
}

void trace(const BurstCopy& copy, Flow& flow) {
  const i64 length = blocks(copy.length);
  for (i64 burst = 0; burst < copy.bursts; ++burst) {
    flow.copy(copy.dst + burst * (length + blocks(copy.dstGap)),
              copy.src + burst * (length + blocks(copy.srcGap)), length);
  }
}

}  // namespace npusan
