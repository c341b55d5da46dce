// The runtime layer under ACL. The vendor builds ACL on it, and here it is the other way round.
#include "recorder/chip/sync_area.h"
#include "runtime/acl/call.h"
#include "runtime/rt.h"

using namespace npusan;
using namespace npusan::model;

namespace {

template <class... Parameters, class... Arguments>
rtError_t servedBy(const char* name, aclError (*function)(Parameters...), Arguments... arguments) {
  const CalledAs alias(name);
  return function(static_cast<Parameters>(arguments)...);
}

}  // namespace

rtError_t rtSetDevice(int32_t device) { return servedBy(__func__, aclrtSetDevice, device); }
rtError_t rtGetDevice(int32_t* device) { return servedBy(__func__, aclrtGetDevice, device); }
rtError_t rtGetDeviceCount(int32_t* count) {
  return servedBy(__func__, aclrtGetDeviceCount, reinterpret_cast<uint32_t*>(count));
}
rtError_t rtDeviceReset(int32_t device) { return servedBy(__func__, aclrtResetDevice, device); }
rtError_t rtDeviceSynchronize() { return servedBy(__func__, aclrtSynchronizeDevice); }

rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t* visible) {
  const CalledAs alias(__func__);
  return Process::hasDevice(device) ? Checks(__func__).give(visible, device) : ACL_ERROR_RT_INVALID_DEVICEID;
}

rtError_t rtGetSocVersion(char* name, uint32_t length) {
  const CalledAs alias(__func__);
  return Checks(__func__).giveText(aclrtGetSocName(), name, length);
}

rtError_t rtGetAiCoreCount(uint32_t* count) {
  const CalledAs alias(__func__);
  int64_t cores = 0;
  aclrtGetDeviceInfo(currentDevice(), ACL_DEV_ATTR_AICORE_CORE_NUM, &cores);
  return Checks(__func__).give(count, static_cast<u32>(cores));
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* length) {
  const CalledAs alias(__func__);
  Checks checks(__func__);
  void* area = nullptr;
  if (const aclError error = aclrtGetHardwareSyncAddr(&area); error != ACL_SUCCESS) return error;
  checks.give(address, std::bit_cast<uint64_t>(area));
  return checks.give(length, kSyncAreaBytes);
}

rtError_t rtCtxCreate(rtContext_t* context, uint32_t /*flags*/, int32_t device) {
  return servedBy(__func__, aclrtCreateContext, context, device);
}
rtError_t rtCtxDestroy(rtContext_t context) { return servedBy(__func__, aclrtDestroyContext, context); }
rtError_t rtCtxSetCurrent(rtContext_t context) { return servedBy(__func__, aclrtSetCurrentContext, context); }
rtError_t rtCtxGetCurrent(rtContext_t* context) {
  return servedBy(__func__, aclrtGetCurrentContext, context);
}

rtError_t rtStreamCreate(rtStream_t* stream, int32_t priority) {
  return servedBy(__func__, aclrtCreateStreamWithConfig, stream, priority, 0);
}
rtError_t rtStreamCreateWithFlags(rtStream_t* stream, int32_t priority, uint32_t /*flags*/) {
  return servedBy(__func__, aclrtCreateStreamWithConfig, stream, priority, 0);
}
rtError_t rtStreamDestroy(rtStream_t stream) { return servedBy(__func__, aclrtDestroyStream, stream); }
rtError_t rtStreamSynchronize(rtStream_t stream) {
  return servedBy(__func__, aclrtSynchronizeStream, stream);
}
rtError_t rtStreamSynchronizeWithTimeout(rtStream_t stream, int32_t milliseconds) {
  return servedBy(__func__, aclrtSynchronizeStreamWithTimeout, stream, milliseconds);
}
rtError_t rtStreamQuery(rtStream_t stream) {
  aclrtStreamStatus status = ACL_STREAM_STATUS_COMPLETE;
  const rtError_t error = servedBy(__func__, aclrtStreamQuery, stream, &status);
  return status == ACL_STREAM_STATUS_COMPLETE ? error : ACL_ERROR_RT_STREAM_NOT_COMPLETE;
}
rtError_t rtStreamWaitEvent(rtStream_t stream, rtEvent_t event) {
  return servedBy(__func__, aclrtStreamWaitEvent, stream, event);
}
rtError_t rtGetStreamId(rtStream_t stream, int32_t* id) {
  return servedBy(__func__, aclrtStreamGetId, stream, id);
}

rtError_t rtEventCreate(rtEvent_t* event) { return servedBy(__func__, aclrtCreateEvent, event); }
rtError_t rtEventCreateWithFlag(rtEvent_t* event, uint32_t flags) {
  return servedBy(__func__, aclrtCreateEventWithFlag, event, flags);
}
rtError_t rtEventCreateExWithFlag(rtEvent_t* event, uint32_t flags) {
  return servedBy(__func__, aclrtCreateEventExWithFlag, event, flags);
}
rtError_t rtEventDestroy(rtEvent_t event) { return servedBy(__func__, aclrtDestroyEvent, event); }
rtError_t rtEventRecord(rtEvent_t event, rtStream_t stream) {
  return servedBy(__func__, aclrtRecordEvent, event, stream);
}
rtError_t rtEventReset(rtEvent_t event, rtStream_t stream) {
  return servedBy(__func__, aclrtResetEvent, event, stream);
}
rtError_t rtEventSynchronize(rtEvent_t event) { return servedBy(__func__, aclrtSynchronizeEvent, event); }
rtError_t rtEventQuery(rtEvent_t event) {
  aclrtEventStatus status = ACL_EVENT_STATUS_COMPLETE;
  const rtError_t error = servedBy(__func__, aclrtQueryEvent, event, &status);
  return status == ACL_EVENT_STATUS_COMPLETE ? error : ACL_ERROR_RT_EVENT_NOT_COMPLETE;
}
rtError_t rtEventElapsedTime(float* milliseconds, rtEvent_t start, rtEvent_t end) {
  return servedBy(__func__, aclrtEventElapsedTime, milliseconds, start, end);
}

// It rounds the size up to 32 bytes, and adds no padding.
rtError_t rtMalloc(void** pointer, uint64_t size, rtMemType_t /*type*/, uint16_t /*module*/) {
  return servedBy(__func__, aclrtMallocAlign32, pointer, size, ACL_MEM_MALLOC_HUGE_FIRST);
}
rtError_t rtFree(void* pointer) { return servedBy(__func__, aclrtFree, pointer); }
rtError_t rtMallocHost(void** pointer, uint64_t size, uint16_t /*module*/) {
  return servedBy(__func__, aclrtMallocHost, pointer, size);
}
rtError_t rtFreeHost(void* pointer) { return servedBy(__func__, aclrtFreeHost, pointer); }
rtError_t rtMemcpy(void* dst, uint64_t dstSize, const void* src, uint64_t size, rtMemcpyKind_t /*kind*/) {
  return servedBy(__func__, aclrtMemcpy, dst, dstSize, src, size, ACL_MEMCPY_DEFAULT);
}
rtError_t rtMemcpyAsync(void* dst, uint64_t dstSize, const void* src, uint64_t size, rtMemcpyKind_t /*kind*/,
                        rtStream_t stream) {
  return servedBy(__func__, aclrtMemcpyAsync, dst, dstSize, src, size, ACL_MEMCPY_DEFAULT, stream);
}
rtError_t rtMemset(void* dst, uint64_t dstSize, uint32_t value, uint64_t size) {
  return servedBy(__func__, aclrtMemset, dst, dstSize, value, size);
}
rtError_t rtMemsetAsync(void* dst, uint64_t dstSize, uint32_t value, uint64_t size, rtStream_t stream) {
  return servedBy(__func__, aclrtMemsetAsync, dst, dstSize, value, size, stream);
}
