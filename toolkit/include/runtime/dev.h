// Devices, in the runtime layer under ACL.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

rtError_t rtSetDevice(int32_t device);
rtError_t rtGetDevice(int32_t* device);
rtError_t rtGetDeviceCount(int32_t* count);
rtError_t rtDeviceReset(int32_t device);
rtError_t rtDeviceSynchronize(void);
rtError_t rtGetSocVersion(char* name, uint32_t length);
rtError_t rtGetAiCoreCount(uint32_t* count);
rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t* visible);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
