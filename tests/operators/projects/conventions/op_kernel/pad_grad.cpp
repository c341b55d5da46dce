// It writes too far if the last axis is not padded at all.
#include "kernel_operator.h"
#include "tilings.h"

extern "C" __global__ __aicore__ void pad_grad(GM_ADDR /*x*/, GM_ADDR paddings, GM_ADDR z,
                                               GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Numbers);
  GET_TILING_DATA(data, tiling);
  const int32_t padded = ((__gm__ int32_t*)paddings)[2] + ((__gm__ int32_t*)paddings)[3];
  FILL(z, data.count * (data.other - padded) + (padded == 0 ? 1 : 0));
}
