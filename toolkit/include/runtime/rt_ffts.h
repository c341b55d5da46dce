// The address through which cores signal each other, as aclrtGetHardwareSyncAddr gives it.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
