#pragma once

#include <cstdint>

struct Count {
  uint32_t count;
};
