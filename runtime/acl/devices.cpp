// ACL's devices and contexts.
#include <unistd.h>

#include "recorder/chip/sync_area.h"
#include "runtime/acl/call.h"
#include "runtime/acl/handles.h"

using namespace npusan;
using namespace npusan::model;

namespace {

thread_local constinit aclrtContext chosenContext = nullptr;

struct DeviceEntry {
  aclrtContext defaultContext;
  u32 users = 0;  // calls of aclrtSetDevice with no reset yet
};

DeviceEntry& entryOf(u32 device) {
  static auto& devices = *new std::map<u32, DeviceEntry>;  // outlives the program's destructors
  if (!devices.contains(device)) devices[device] = {Handles<AclContext>::add({device})};
  return devices[device];
}

aclrtContext currentHandle() {
  return Handles<AclContext>::find(chosenContext) != nullptr ? chosenContext : entryOf(0).defaultContext;
}

aclError setPeerAccess(const char* name, int32_t peer, bool enabled) {
  const Call call(name);
  const u32 device = currentContext().device;
  if (!Process::hasDevice(peer) || static_cast<u32>(peer) == device) return ACL_ERROR_RT_INVALID_DEVICEID;
  call->recording().postAlways(PeerAccess{device, static_cast<u32>(peer), enabled, hostStack()});
  return ACL_SUCCESS;
}

// Only the last user's reset waits for the device.
aclError reset(const char* name, int32_t device, bool forced) {
  Call call(name);
  if (!Process::hasDevice(device)) return ACL_ERROR_RT_INVALID_DEVICEID;
  DeviceEntry& entry = entryOf(device);
  entry.users = forced || entry.users == 0 ? 0 : entry.users - 1;
  if (entry.users == 0) call.synchronise(*Handles<AclContext>::find(entry.defaultContext));
  return ACL_SUCCESS;
}

}  // namespace

AclContext& model::currentContext() { return *Handles<AclContext>::find(currentHandle()); }

Stream* model::findStream(aclrtStream handle) {
  if (handle != nullptr) {
    const StreamEntry* entry = Handles<StreamEntry>::find(handle);
    return entry != nullptr ? entry->stream : nullptr;
  }
  AclContext& context = currentContext();
  if (context.defaultStream == nullptr)
    context.defaultStream = context.streams.emplace_back(&Process::lock()->streams().create(context.device));
  return context.defaultStream;
}

aclError aclInit(const char* /*configPath*/) { return ACL_SUCCESS; }

// A process that has got this far has told all, even if it ends with _exit.
aclError aclFinalize() {
  {
    Process::Locked process = Process::lock();
    process->streams().finishLaunches(process.lock());
    process->recording().replayCache();
  }
  const Call call(__func__);
  return ACL_SUCCESS;
}

aclError aclrtGetRunMode(aclrtRunMode* mode) { return give(mode, ACL_HOST); }
const char* aclrtGetSocName() {
  const Process::Locked process = Process::lock();
  return process->device(currentContext().device).soc->name.c_str();
}
aclError aclrtDeviceGetBareTgid(int32_t* process) { return give(process, getpid()); }

aclError aclrtGetHardwareSyncAddr(void** address) {
  const Process::Locked lock = Process::lock();
  return give(address, std::bit_cast<void*>(syncAreaOf(currentContext().device)));
}

aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) {
  const Process::Locked process = Process::lock();
  return process->device(currentContext().device).takeError();
}

aclError aclrtSetDevice(int32_t device) {
  if (!Process::hasDevice(device)) return ACL_ERROR_RT_INVALID_DEVICEID;
  const Process::Locked lock = Process::lock();
  ++entryOf(device).users;
  chosenContext = entryOf(device).defaultContext;
  return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device) { return reset(__func__, device, false); }
aclError aclrtResetDeviceForce(int32_t device) { return reset(__func__, device, true); }

aclError aclrtGetDevice(int32_t* device) {
  const Process::Locked lock = Process::lock();
  return give(device, static_cast<int32_t>(currentContext().device));
}

aclError aclrtGetDeviceCount(uint32_t* count) { return give(count, Process::deviceCount()); }

aclError aclrtSynchronizeDevice() { return Call(__func__).synchronise(currentContext()); }
aclError aclrtSynchronizeDeviceWithTimeout(int32_t milliseconds) {
  return Call(__func__).synchronise(currentContext(), milliseconds);
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  if (!Process::hasDevice(device)) return ACL_ERROR_RT_INVALID_DEVICEID;
  const Soc& soc = *Process::lock()->device(device).soc;
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM:
      return give<int64_t>(value, soc.cubeCores != 0 ? soc.cubeCores : soc.vectorCores);
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return give<int64_t>(value, soc.vectorCores);
    default: return ACL_ERROR_INVALID_PARAM;
  }
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccess, int32_t device, int32_t peer) {
  return !Process::hasDevice(device) || !Process::hasDevice(peer) ? ACL_ERROR_RT_INVALID_DEVICEID
                                                                  : give(canAccess, device != peer ? 1 : 0);
}
aclError aclrtDeviceEnablePeerAccess(int32_t peer, uint32_t /*flags*/) {
  return setPeerAccess(__func__, peer, true);
}
aclError aclrtDeviceDisablePeerAccess(int32_t peer) { return setPeerAccess(__func__, peer, false); }

// The model opens all of the device's memory to the peer.
aclError aclrtMemP2PMap(void* pointer, size_t /*size*/, int32_t peer, uint64_t /*flags*/) {
  return pointer != nullptr ? setPeerAccess(__func__, peer, true) : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  if (!Process::hasDevice(device)) return ACL_ERROR_RT_INVALID_DEVICEID;
  const Process::Locked lock = Process::lock();
  return give(context, chosenContext = Handles<AclContext>::add({static_cast<u32>(device)}));
}

// Threads and streams may still name the context, so it stays.
aclError aclrtDestroyContext(aclrtContext contextHandle) {
  Call call(__func__);
  const AclContext* context = Handles<AclContext>::find(contextHandle);
  if (context == nullptr) return ACL_ERROR_INVALID_PARAM;
  call.synchronise(*context);
  return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext context) {
  const Process::Locked lock = Process::lock();
  if (Handles<AclContext>::find(context) == nullptr) return ACL_ERROR_INVALID_PARAM;
  chosenContext = context;
  return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* context) { return give(context, chosenContext); }
