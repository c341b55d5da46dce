#include "register/op_def_registry.h"

namespace optiling {
uint32_t ceilDiv(uint32_t count, uint32_t unit) { return (count + unit - 1) / unit; }
}  // namespace optiling
