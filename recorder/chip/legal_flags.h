#pragma once

#include <algorithm>

#include "recorder/chip/hardware.h"

namespace npusan {

inline bool isLegalFlag(Chip chip, CoreKind kind, Pipe from, Pipe to) {
  using enum Pipe;
  const auto among = [&](std::initializer_list<Pipe> pipes) {
    return from != to && std::ranges::count(pipes, from) + std::ranges::count(pipes, to) == 2;
  };
  // The library's headers list these two, though they order no more than a barrier.
  if (from == to) return from == (kind == CoreKind::Vector ? V : FIX);
  if (chip == Chip::Ascend310P) return among({S, V, M, MTE1, MTE2, MTE3});
  if (kind == CoreKind::Vector) return among({S, V, MTE2, MTE3});
  if (chip == Chip::Ascend950) return among({S, M, MTE1, MTE2, MTE3, FIX});
  return among({M, MTE1, MTE2, FIX}) || among({MTE1, MTE2, MTE3, FIX}) || among({S, MTE2, MTE3}) ||
         (to == S && (from == FIX || from == M));
}

}  // namespace npusan
