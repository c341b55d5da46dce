#pragma once

#include <cstdint>

struct Numbers {
  uint32_t count;
  uint32_t other;
};

// Every kernel here only fills its output.
#define FILL(output, count) \
  for (uint32_t i = 0; i < (count); ++i) ((__gm__ float*)(output))[i] = 1
