#pragma once

template <pipe_t kFrom, pipe_t kTo>
__aicore__ inline void order() {
  set_flag(kFrom, kTo, EVENT_ID0);
  wait_flag(kFrom, kTo, EVENT_ID0);
}
