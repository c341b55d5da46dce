// Multiplies each row by the factors. -DFAULTY plants a fault under each tiling key.
#include "kernel_operator.h"
// The repository's build puts the kernels' folders side by side.
#include "../row_common/moves.h"

#if !FROM_TABLE || defined(FOR_ANOTHER_CHIP)
#error The options of the table for this chip are missing.
#endif

using T = DTYPE_X;
constexpr uint32_t kTile = 600;
constexpr uint64_t kFactors = 4096;

__aicore__ inline void multiply(GM_ADDR x, GM_ADDR factors, uint32_t count, bool twice) {
  load(0, x, count * sizeof(T));
  load(kFactors, factors, count * sizeof(T));
  order<PIPE_MTE2, PIPE_V>();
  const uint8_t repeats = (count * sizeof(T) + 255) / 256;
  vmul((__ubuf__ T*)0, (__ubuf__ T*)0, (__ubuf__ T*)kFactors, repeats, 1, 1, 1, 8, 8, 8);
  if (twice) {
#ifndef UNORDERED
    pipe_barrier(PIPE_V);
#endif
    vmul((__ubuf__ T*)0, (__ubuf__ T*)0, (__ubuf__ T*)kFactors, repeats, 1, 1, 1, 8, 8, 8);
  }
  order<PIPE_V, PIPE_MTE3>();
}

extern "C" __global__ __aicore__ void row_scale(GM_ADDR x, GM_ADDR factors, GM_ADDR y, GM_ADDR /*workspace*/,
                                                GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
#ifdef FAULTY
  for (volatile uint32_t rows = data.rows; rows == 16;) continue;
#endif
  const uint32_t first = get_block_idx() * data.rowsPerCore;
  for (uint32_t row = first; row < first + data.rowsPerCore && row < data.rows; ++row) {
    const uint64_t start = row * data.columns * sizeof(T);
    if (TILING_KEY_IS(1)) {
      multiply(x + start, factors, data.columns, data.twice);
      uint32_t bytes = data.columns * sizeof(T);
#ifdef FAULTY
      if (data.columns > 70 && data.columns % 2 == 1 && row == data.rows - 1) bytes += sizeof(T);
#endif
      store(y + start, 0, bytes);  // the overrun
      order<PIPE_MTE3, PIPE_MTE2>();
    } else if (TILING_KEY_IS(2)) {
      for (uint64_t done = 0; done < data.columns; done += kTile) {
        const uint32_t count = data.columns - done < kTile ? data.columns - done : kTile;
        multiply(x + start + done * sizeof(T), factors + done * sizeof(T), count, data.twice);
        store(y + start + done * sizeof(T), 0, count * sizeof(T));  // the race
#ifdef FAULTY
        if (done == 2 * kTile) continue;
#endif
        order<PIPE_MTE3, PIPE_MTE2>();
      }
      order<PIPE_MTE3, PIPE_MTE2>();
    } else if (TILING_KEY_IS(3)) {
      trap();
    }
    if (data.columns > 1000000000) {
      trap();  // never reached
    }
  }
}
