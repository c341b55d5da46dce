// High-level calls, which take several steps. Their arithmetic is not that of their names.
#pragma once

#include "fixture/operations.h"
#include "fixture/queues.h"

namespace AscendC {

template <class T>
__aicore__ void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  Muls(dst, src, T(-1), count);
  PipeBarrier<PIPE_V>();
  Add(dst, dst, src, count);
}

template <class T>
__aicore__ void Tanh(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                     const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
  const LocalTensor<T> halfway = sharedTmpBuffer.ReinterpretCast<T>();
  Muls(halfway, src, T(2), count);
  PipeBarrier<PIPE_V>();
  Add(dst, halfway, halfway, count);
}

template <class T>
__aicore__ void Tanh(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
  LocalTensor<uint8_t> spare;
  PopStackBuffer<uint8_t, TPosition::VECCALC>(spare);
  Tanh(dst, src, spare, count);
}

}  // namespace AscendC
