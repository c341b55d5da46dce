// Streams, in the runtime layer under ACL.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RT_STREAM_DEFAULT 0x0U
#define RT_STREAM_FAST_LAUNCH 0x200U
#define RT_STREAM_FAST_SYNC 0x400U
#define RT_STREAM_PRIORITY_DEFAULT 0U

rtError_t rtStreamCreate(rtStream_t* stream, int32_t priority);
rtError_t rtStreamCreateWithFlags(rtStream_t* stream, int32_t priority, uint32_t flags);
rtError_t rtStreamDestroy(rtStream_t stream);
rtError_t rtStreamSynchronize(rtStream_t stream);
rtError_t rtStreamSynchronizeWithTimeout(rtStream_t stream, int32_t milliseconds);
rtError_t rtStreamQuery(rtStream_t stream);
rtError_t rtStreamWaitEvent(rtStream_t stream, rtEvent_t event);
rtError_t rtGetStreamId(rtStream_t stream, int32_t* id);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
