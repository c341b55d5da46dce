// The host's compiler sees nothing of this.
#if __CCE_AICORE__ == 220
#include "scale_tile.h"

extern "C" __global__ __aicore__ void guarded(__gm__ uint8_t* x, __gm__ uint8_t* y) {
  scaleTile(x, y, FACTOR + OFFSET + TILING_KEY_VAR, false);
}
#endif
