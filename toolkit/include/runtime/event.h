// Events, in the runtime layer under ACL.
#pragma once

#include "runtime/base.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#define RT_EVENT_DDSYNC_NS 0x1U
#define RT_EVENT_STREAM_MARK 0x2U
#define RT_EVENT_TIME_LINE 0x8U
#define RT_EVENT_WITH_FLAG RT_EVENT_DDSYNC_NS

rtError_t rtEventCreate(rtEvent_t* event);
rtError_t rtEventCreateWithFlag(rtEvent_t* event, uint32_t flags);
rtError_t rtEventCreateExWithFlag(rtEvent_t* event, uint32_t flags);
rtError_t rtEventDestroy(rtEvent_t event);
rtError_t rtEventRecord(rtEvent_t event, rtStream_t stream);
rtError_t rtEventReset(rtEvent_t event, rtStream_t stream);
rtError_t rtEventSynchronize(rtEvent_t event);
rtError_t rtEventQuery(rtEvent_t event);
rtError_t rtEventElapsedTime(float* milliseconds, rtEvent_t start, rtEvent_t end);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
