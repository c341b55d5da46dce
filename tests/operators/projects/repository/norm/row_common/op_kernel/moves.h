#pragma once

#include "../inc/order.h"

__aicore__ inline void load(uint64_t ub, GM_ADDR gm, uint32_t bytes) {
  copy_gm_to_ubuf_align_b8((__ubuf__ uint8_t*)ub, gm, 0, 1, bytes, 0, 0, 0, 0);
}

__aicore__ inline void store(GM_ADDR gm, uint64_t ub, uint32_t bytes) {
  copy_ubuf_to_gm_align_b8(gm, (__ubuf__ uint8_t*)ub, 0, 1, bytes, 0, 0, 0, 0);
}
