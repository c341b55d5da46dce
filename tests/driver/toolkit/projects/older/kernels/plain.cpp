#include "scale_tile.h"
#include "tiling.h"

using Address = __gm__ uint8_t*;

extern "C" __global__ __aicore__ void scale(Address x, Address y, Tiling tiling) {
  scaleTile(x, y, tiling.factor, tiling.careless != 0);
}

template <class T, int Extra = 0>
__global__ __aicore__ void scale_by(__gm__ T* x, Address y, T factor, Tiling tiling) {
  scaleTile((Address)x, y, factor * tiling.factor + Extra, false);
}
template __global__ __aicore__ void scale_by<float, 1>(__gm__ float*, Address, float, Tiling);

// Here a launch takes any pointer for GM, and a struct by its address.
void launchInside(uint32_t blocks, void* stream, float* x, void* y, Tiling* tiling) {
  scale<<<blocks, nullptr, stream>>>(x, y, tiling);
}

template <class T>
void launchInstance(uint32_t blocks, void* stream, void* x, void* y) {
  scale_by<T><<<blocks, nullptr, stream>>>(x, y, 1, Tiling{});
}
void makeInstance(uint32_t blocks, void* stream, void* x, void* y) {
  launchInstance<int32_t>(blocks, stream, x, y);
}
