// y[i] = table[indices[i]], plus the bias if there is one. It goes through the workspace.
#include "../tilings.h"
#include "kernel_operator.h"

extern "C" __global__ __aicore__ void pick_items(GM_ADDR table, GM_ADDR indices, GM_ADDR bias, GM_ADDR y,
                                                 GM_ADDR workspace, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(PickTiling);
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  GET_TILING_DATA(data, tiling);
  auto* const held = (__gm__ float*)workspace;
  for (uint32_t i = 0; i < data.count; ++i) {
    *held = ((__gm__ float*)table)[((__gm__ int32_t*)indices)[i] + SHIFT];
#if TILING_KEY_VAR == 1
    *held += *(__gm__ float*)bias;
#elif TILING_KEY_VAR == 0
    if (bias != nullptr) trap();
#endif
    ((__gm__ float*)y)[i] = *held;
  }
}
