// Decoders of data movement.
#pragma once

#include "plugin/context.h"
#include "recorder/records/moves.h"

namespace npusan::decode {

constexpr BurstCopy burst(const Context& at, Dst dst, Src src, u8 /*sid*/, u16 bursts, u16 length, u16 srcGap,
                          u16 dstGap) {
  return {dst, src, bursts, length, srcGap, dstGap, at.atomicModeFor(dst)};
}

constexpr BurstCopy burstPacked(const Context& at, Dst dst, Src src, u64 c) {
  return burst(at, dst, src, bits(c, 3, 0), bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32),
               bits(c, 63, 48));
}

}  // namespace npusan::decode
