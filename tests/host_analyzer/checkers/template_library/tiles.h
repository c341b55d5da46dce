// Stands for a library that is only headers, and lies outside the folder of the kernels that use it.
#pragma once

#include <cstdint>

namespace tiles {

__aicore__ inline void useLanes(uint32_t count) { set_vector_mask(0, (1ULL << count) - 1); }

__aicore__ inline void fillEight(__ubuf__ float* tile) {
  useLanes(8);
  vector_dup(tile, 0.0F, 1, 1, 1, 8, 8);
}

__aicore__ inline void fillAndNarrow(__ubuf__ float* tile) {
  vector_dup(tile, 0.0F, 1, 1, 1, 8, 8);
  useLanes(1);
}

}  // namespace tiles
