#include "kernel_operator.h"
#include "tilings.h"

extern "C" __global__ __aicore__ void spread(GM_ADDR x, GM_ADDR /*extra*/, GM_ADDR parts,
                                             GM_ADDR /*workspace*/, GM_ADDR /*tiling*/) {
  REGISTER_TILING_DEFAULT(Count);
  const auto* words = (__gm__ uint64_t*)parts;
  if (TILING_KEY_IS(0)) *(__gm__ float*)words[words[0] / 8] = *(__gm__ float*)x;
}
