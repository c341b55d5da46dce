// It stops at an expert that does not exist.
#include "kernel_operator.h"
#include "tilings.h"

extern "C" __global__ __aicore__ void route(GM_ADDR /*x*/, GM_ADDR experts, GM_ADDR z, GM_ADDR /*extra*/,
                                            GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Numbers);
  GET_TILING_DATA(data, tiling);
  if (((__gm__ uint32_t*)experts)[data.count - 1] >= data.other) trap();
  FILL(z, data.count);
}
