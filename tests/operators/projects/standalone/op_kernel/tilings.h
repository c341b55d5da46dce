#pragma once

#include <cstdint>

struct PickTiling {
  uint32_t count;
};

struct ListTiling {
  uint32_t tensors;
  uint32_t counts[8];
};
