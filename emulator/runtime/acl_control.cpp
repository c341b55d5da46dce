// ACL's devices, contexts, streams and events. Every task has finished by the time its call
// returns, so there is nothing to wait for, and a handle is only a number.
#include <atomic>

#include "acl/acl.h"
#include "emulator/elements.h"
#include "emulator/runtime/device.h"
#include "emulator/runtime/graphs.h"

using namespace npusan;
using namespace npusan::model;

namespace {

thread_local aclrtContext currentContext = nullptr;

template <class Value>
aclError give(Value* result, Value value) {
  if (result == nullptr) return ACL_ERROR_INVALID_PARAM;
  *result = value;
  return ACL_SUCCESS;
}

aclError createHandle(void** handle) {
  static std::atomic<u64> handles = 0;
  return give(handle, std::bit_cast<void*>(++handles));
}

aclError checkHandle(const void* handle) { return handle != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM; }

aclError checkDevice(int32_t device) { return device >= 0 ? ACL_SUCCESS : ACL_ERROR_RT_INVALID_DEVICEID; }

aclError takeKernelError() {
  switch (Device::lock()->takeOutcome()) {
    case Outcome::Finished: return ACL_SUCCESS;
    case Outcome::Deadlocked: return ACL_ERROR_RT_AICORE_TIMEOUT;
    case Outcome::Trapped: return ACL_ERROR_RT_AICORE_EXCEPTION;
  }
  return ACL_SUCCESS;
}

}  // namespace

aclError aclInit(const char* /*configPath*/) { return ACL_SUCCESS; }
aclError aclFinalize() { return ACL_SUCCESS; }
const char* aclGetRecentErrMsg() { return nullptr; }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return takeKernelError(); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return give(mode, ACL_HOST); }
const char* aclrtGetSocName() { return Device::lock()->soc().name.c_str(); }
float aclFloat16ToFloat(aclFloat16 value) { return std::bit_cast<Half>(value); }
aclFloat16 aclFloatToFloat16(float value) { return std::bit_cast<aclFloat16>(static_cast<Half>(value)); }

aclError aclrtSetDevice(int32_t device) {
  return checkDevice(device) != ACL_SUCCESS ? checkDevice(device) : createHandle(&currentContext);
}
aclError aclrtResetDevice(int32_t device) { return checkDevice(device); }
aclError aclrtGetDevice(int32_t* device) { return give(device, 0); }
aclError aclrtGetDeviceCount(uint32_t* count) { return give(count, 1U); }
aclError aclrtSynchronizeDevice() { return takeKernelError(); }

aclError aclrtGetDeviceInfo(uint32_t /*device*/, aclrtDevAttr attribute, int64_t* value) {
  const Soc soc = Device::lock()->soc();
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return give<int64_t>(value, soc.cubeCores != 0 ? soc.cubeCores : soc.vectorCores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return give<int64_t>(value, soc.vectorCores);
  }
  return ACL_ERROR_INVALID_PARAM;
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccess, int32_t /*device*/, int32_t /*peer*/) {
  return give(canAccess, 0);
}
aclError aclrtDeviceEnablePeerAccess(int32_t /*peer*/, uint32_t /*flags*/) {
  return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}
aclError aclrtDeviceDisablePeerAccess(int32_t /*peer*/) { return ACL_ERROR_RT_FEATURE_NOT_SUPPORT; }
aclError aclrtMemP2PMap(void* /*pointer*/, size_t /*size*/, int32_t /*peer*/, uint64_t /*flags*/) {
  return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  const aclError error = aclrtSetDevice(device);
  return error != ACL_SUCCESS ? error : give(context, currentContext);
}
aclError aclrtDestroyContext(aclrtContext context) { return checkHandle(context); }
aclError aclrtSetCurrentContext(aclrtContext context) { return checkHandle(currentContext = context); }
aclError aclrtGetCurrentContext(aclrtContext* context) { return give(context, currentContext); }

aclError aclrtCreateStream(aclrtStream* stream) { return createHandle(stream); }
aclError aclrtDestroyStream(aclrtStream stream) { return checkHandle(stream); }
aclError aclrtSynchronizeStream(aclrtStream /*stream*/) { return takeKernelError(); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream /*stream*/, int32_t /*milliseconds*/) {
  return takeKernelError();
}

aclError aclrtCreateEvent(aclrtEvent* event) { return createHandle(event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return createHandle(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return createHandle(event); }
aclError aclrtDestroyEvent(aclrtEvent event) { return checkHandle(event); }
aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  followCapture(stream, event);
  return checkHandle(event);
}
aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  followCapture(event, stream);
  return checkHandle(event);
}
aclError aclrtSynchronizeEvent(aclrtEvent event) { return checkHandle(event); }
