#include "scale_tile.h"
#include "tiling.h"

namespace ours {

extern "C" __global__ __vector__ void scale(__gm__ uint8_t* x, __gm__ uint8_t* y, Tiling tiling) {
  scaleTile(x, y, tiling.factor * (ONE + TWO), tiling.careless != 0);
}

}  // namespace ours
