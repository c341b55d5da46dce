#pragma once

#include <cstdint>

// Small enough to be passed in two registers.
struct Tiling {
  float factor;
  uint64_t careless;
};
