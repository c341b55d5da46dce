// It needs its optional input, writes too far for 17 numbers, and reads too far under key 1.
#include "kernel_operator.h"
#include "tilings.h"

extern "C" __global__ __aicore__ void sum(GM_ADDR x, GM_ADDR other, GM_ADDR extra, GM_ADDR z,
                                          GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Count);
  GET_TILING_DATA(data, tiling);
  float total = *(__gm__ float*)extra;
  if (TILING_KEY_IS(0)) {
    total += ((__gm__ int32_t*)other)[data.count - 1];
  } else if (TILING_KEY_IS(1)) {
    total += ((__gm__ int32_t*)other)[data.count + 100];
  }
  for (uint32_t i = 0; i < (data.count == 17 ? 18 : data.count); ++i)
    ((__gm__ float*)z)[i] = total + *(__gm__ float*)x;
}
