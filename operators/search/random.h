#pragma once

#include <random>

#include "recorder/base/reflection.h"

namespace npusan::op {

// The standard distributions differ between libraries, and a seed must not.
class Random {
 public:
  explicit Random(u64 seed) : engine_(seed) {}

  u64 below(u64 bound) { return engine_() % bound; }
  bool oneIn(u64 count) { return below(count) == 0; }
  template <class List>
  decltype(auto) among(List& list) {
    return list[below(std::size(list))];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace npusan::op
