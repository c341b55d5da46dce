// It writes too far if both its tiling and its build are for the deterministic mode.
#include "kernel_operator.h"
#include "tilings.h"

extern "C" __global__ __aicore__ void steady(GM_ADDR /*x*/, GM_ADDR z, GM_ADDR /*workspace*/,
                                             GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Numbers);
  GET_TILING_DATA(data, tiling);
  FILL(z, data.count + data.other * DETERMINISTIC_MODE);
}
