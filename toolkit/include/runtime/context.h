// Contexts, in the runtime layer under ACL.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum rtCtxMode_t { RT_CTX_NORMAL_MODE, RT_CTX_GEN_MODE } rtCtxMode_t;

rtError_t rtCtxCreate(rtContext_t* context, uint32_t flags, int32_t device);
rtError_t rtCtxDestroy(rtContext_t context);
rtError_t rtCtxSetCurrent(rtContext_t context);
rtError_t rtCtxGetCurrent(rtContext_t* context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
