// Each block scales a tile of 64 floats. A careless one stores it without waiting for the result.
#pragma once

#include <cstdint>

__aicore__ inline void scaleTile(__gm__ uint8_t* x, __gm__ uint8_t* y, float factor, bool careless) {
  __ubuf__ float tile[64];
  copy_gm_to_ubuf(tile, (__gm__ float*)x + 64 * get_block_idx(), 0, 1, 8, 0, 0);
  set_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID0);
  set_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
  wait_flag(PIPE_MTE2, PIPE_MTE3, EVENT_ID0);
  vmuls(tile, tile, factor, 1, 1, 1, 8, 8);  // races
  if (!careless) {
    set_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
    wait_flag(PIPE_V, PIPE_MTE3, EVENT_ID0);
  }
  copy_ubuf_to_gm((__gm__ float*)y + 64 * get_block_idx(), tile, 0, 1, 8, 0, 0);  // races
}
