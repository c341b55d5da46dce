// High-level calls, which take several steps. Their arithmetic is not that of their names.
#pragma once

#include "fixture/modes.h"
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

template <class T>
__aicore__ void Power(const LocalTensor<T>& dst, const LocalTensor<T>& base, const LocalTensor<T>& exponent,
                      const LocalTensor<uint8_t>& sharedTmpBuffer, uint32_t count) {
  constexpr uint32_t kRepeat = 256 / sizeof(T);
  Compare(sharedTmpBuffer, base, exponent, CMPMODE::LT, (count + kRepeat - 1) / kRepeat * kRepeat);
  Add(dst, base, exponent, count);
}

}  // namespace AscendC
