#include "scale_tile.h"

__global__ __aicore__ void scale(__gm__ uint8_t* x, __gm__ uint8_t* y, bool careless) {
  scaleTile(x, y, 2, careless);
}

void launchScale(uint32_t blocks, void* stream, void* x, void* y, bool careless) {
  scale<<<blocks, nullptr, stream>>>((uint8_t*)x, (uint8_t*)y, careless);
}
