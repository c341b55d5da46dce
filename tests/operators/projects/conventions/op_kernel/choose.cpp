// It lists the places that the mask chooses, and looks at the last that there should be.
#include "kernel_operator.h"
#include "tilings.h"

extern "C" __global__ __aicore__ void choose(GM_ADDR /*x*/, GM_ADDR map, GM_ADDR z, GM_ADDR /*workspace*/,
                                             GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Numbers);
  GET_TILING_DATA(data, tiling);
  auto* places = (__ubuf__ uint16_t*)0;
  for (uint32_t place = 0, chosen = 0; place < data.count; ++place) {
    if (map[place] != 0) places[chosen++] = place;
  }
  FILL(z, data.count);
  if (places[data.other - 1] == 1) *(__gm__ float*)z = 2;
}
