#include <cstdint>

// The host's compiler does not see this kernel, and may launch it all the same.
#if __CCE_AICORE__ == 220
#include "scale_tile.h"

extern "C" __global__ __aicore__ void guarded(__gm__ uint8_t* x, __gm__ uint8_t* y) {
  scaleTile(x, y, FACTOR + OFFSET + TILING_KEY_VAR, false);
}
#endif

void launchGuarded(uint32_t blocks, void* stream, void* x, void* y) {
  guarded<<<blocks, nullptr, stream>>>(x, y);
}
