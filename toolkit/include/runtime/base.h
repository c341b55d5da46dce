// The types of the runtime layer under ACL. Its handles and error codes are ACL's.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define RTS_API

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int32_t rtError_t;
typedef void* rtContext_t;
typedef void* rtStream_t;
typedef void* rtEvent_t;

static const int32_t RT_ERROR_NONE = 0;

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
