// What ACL tells about a device, and the access of one device to another.
#include <unistd.h>

#include "recorder/chip/platform_figures.h"
#include "recorder/chip/sync_area.h"
#include "runtime/acl/call.h"
#include "runtime/acl/memory.h"

using namespace npusan;
using namespace npusan::model;

namespace {

std::optional<int64_t> attributeOf(const Soc& soc, aclrtDevAttr attribute) {
  switch (attribute) {
    case ACL_DEV_ATTR_AICORE_CORE_NUM:
    case ACL_DEV_ATTR_CUBE_CORE_NUM: return soc.cubeCores != 0 ? soc.cubeCores : soc.vectorCores;
    case ACL_DEV_ATTR_VECTOR_CORE_NUM: return soc.vectorCores;
    case ACL_DEV_ATTR_UBUF_PER_VECTOR_CORE: return bufferSize(soc.chip, CoreKind::Vector, Space::UB);
    case ACL_DEV_ATTR_TOTAL_GLOBAL_MEM_SIZE: return outerMemoryOf(soc.chip, soc.name).globalBytes;
    case ACL_DEV_ATTR_L2_CACHE_SIZE: return int64_t{outerMemoryOf(soc.chip, soc.name).l2MiB} << 20U;
    case ACL_DEV_ATTR_NPU_ARCH: return infoOf(soc.chip).npuArch;
  }
  return std::nullopt;
}

// Programs ask for attributes that only newer chips have, so an unknown one is no finding.
aclError tellAttribute(const char* name, u32 device, aclrtDevAttr attribute, int64_t* value) {
  Checks checks(name);
  if (!checks.isDevice(device)) return checks.error();
  const std::optional<int64_t> known = attributeOf(*Process::lock()->device(device).soc, attribute);
  return known ? checks.give(value, *known) : ACL_ERROR_RT_PARAM_INVALID;
}

u32 coresOf(const Device& device, aclrtDevResLimitType type) {
  const bool cube = type == ACL_RT_DEV_RES_CUBE_CORE;
  return *attributeOf(*device.soc, cube ? ACL_DEV_ATTR_CUBE_CORE_NUM : ACL_DEV_ATTR_VECTOR_CORE_NUM);
}

aclError tellCoreLimit(Checks& checks, u32 number, aclrtDevResLimitType type, uint32_t* cores) {
  const Process::Locked process = Process::lock();
  const Device& device = process->device(number);
  return checks.give(cores,
                     device.coreLimits.contains(type) ? device.coreLimits.at(type) : coresOf(device, type));
}

bool isPeer(Call& call, int32_t peer) {
  return call.context() != nullptr && call.isDevice(peer) &&
         call.require(static_cast<u32>(peer) != currentDevice(), ACL_ERROR_INVALID_PARAM,
                      "device {} is the current device itself", peer);
}

void setPeerAccess(const Call& call, u32 device, u32 peer, bool enabled) {
  std::set<u32>& peers = call->device(device).peers;
  enabled ? static_cast<void>(peers.insert(peer)) : static_cast<void>(peers.erase(peer));
  call->recording().postAlways(PeerAccess{device, peer, enabled, hostStack()});
}

}  // namespace

aclError aclrtGetVersion(int32_t* major, int32_t* minor, int32_t* patch) {
  Checks checks(__func__);
  checks.give(major, ACL_MAJOR_VERSION);
  checks.give(minor, ACL_MINOR_VERSION);
  return checks.give(patch, ACL_PATCH_VERSION);
}

aclError aclrtGetRunMode(aclrtRunMode* mode) { return Checks(__func__).give(mode, ACL_HOST); }
aclError aclrtGetDeviceCount(uint32_t* count) { return Checks(__func__).give(count, Process::deviceCount()); }
aclError aclrtDeviceGetBareTgid(int32_t* process) { return Checks(__func__).give(process, getpid()); }

const char* aclrtGetSocName() {
  const Process::Locked process = Process::lock();
  return process->device(currentDevice()).soc->name.c_str();
}

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value) {
  return tellAttribute(__func__, device, attribute, value);
}

aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo what, int64_t* value) {
  constexpr aclrtDevAttr kAttributes[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                          ACL_DEV_ATTR_L2_CACHE_SIZE};
  if (static_cast<size_t>(what) >= std::size(kAttributes)) return ACL_ERROR_INVALID_PARAM;
  return tellAttribute(__func__, device, kAttributes[what], value);
}

aclError aclrtGetHardwareSyncAddr(void** address) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  if (checks.context() == nullptr) return checks.error();
  return checks.give(address, std::bit_cast<void*>(syncAreaOf(currentDevice())));
}

aclError aclrtGetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t* cores) {
  Checks checks(__func__);
  return checks.isDevice(device) ? tellCoreLimit(checks, device, type, cores) : checks.error();
}

aclError aclrtGetResInCurrentThread(aclrtDevResLimitType type, uint32_t* cores) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  return checks.context() != nullptr ? tellCoreLimit(checks, currentDevice(), type, cores) : checks.error();
}

aclError aclrtSetDeviceResLimit(int32_t device, aclrtDevResLimitType type, uint32_t cores) {
  const Process::Locked process = Process::lock();
  Checks checks(__func__);
  if (!checks.isDevice(device)) return checks.error();
  const u32 all = coresOf(process->device(device), type);
  if (checks.require(cores <= all, ACL_ERROR_RT_PARAM_INVALID, "the device has {} such cores, not {}", all,
                     cores))
    process->device(device).coreLimits[type] = cores;
  return checks.error();
}

aclError aclrtResetDeviceResLimit(int32_t device) {
  Checks checks(__func__);
  if (checks.isDevice(device)) Process::lock()->device(device).coreLimits.clear();
  return checks.error();
}

// An operator asks the process for its mode, and not its context.
aclError aclrtCtxSetSysParamOpt(aclSysParamOpt /*option*/, int64_t /*value*/) { return ACL_SUCCESS; }
aclError aclrtSetSysParamOpt(aclSysParamOpt option, int64_t value) {
  if (option == ACL_OPT_DETERMINISTIC) Process::lock()->deterministic = value != 0;
  return ACL_SUCCESS;
}

// The model is slower than a device, so it does not hold a program to these limits.
aclError aclrtSetOpWaitTimeout(uint32_t /*seconds*/) { return ACL_SUCCESS; }
aclError aclrtSetOpExecuteTimeOut(uint32_t /*seconds*/) { return ACL_SUCCESS; }

aclError aclrtSynchronizeDevice() {
  Call call(__func__, Call::Waits{});
  const AclContext* context = call.context();
  return context != nullptr ? call.synchronise(*context) : call.error();
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t milliseconds) {
  Call call(__func__, Call::Waits{});
  const AclContext* context = call.isTimeLimit(milliseconds) ? call.context() : nullptr;
  return context != nullptr ? call.synchronise(*context, milliseconds) : call.error();
}

aclError aclrtDeviceCanAccessPeer(int32_t* canAccess, int32_t device, int32_t peer) {
  if (!Process::hasDevice(device) || !Process::hasDevice(peer)) return ACL_ERROR_RT_INVALID_DEVICEID;
  return Checks(__func__).give(canAccess, device != peer ? 1 : 0);
}

aclError aclrtDeviceEnablePeerAccess(int32_t peer, uint32_t flags) {
  Call call(__func__);
  if (call.require(flags == 0, ACL_ERROR_FEATURE_UNSUPPORTED, "the flags must be 0") && isPeer(call, peer))
    setPeerAccess(call, currentDevice(), peer, true);
  return call.error();
}

aclError aclrtDeviceDisablePeerAccess(int32_t peer) {
  Call call(__func__);
  if (isPeer(call, peer)) setPeerAccess(call, currentDevice(), peer, false);
  return call.error();
}

// The model opens all of the owner's memory to the user.
aclError aclrtMemP2PMap(void* pointer, size_t size, int32_t user, uint64_t /*flags*/) {
  Call call(__func__);
  if (!call.given(pointer, "the address") ||
      !call.require(size > 0, ACL_ERROR_INVALID_PARAM, "the size is 0") || !call.isDevice(user))
    return call.error();
  const u32 owner = deviceHolding(pointer).value_or(user);
  if (owner != static_cast<u32>(user) &&
      call.require(call->device(owner).peers.contains(user) || call->device(user).peers.contains(owner),
                   kNoPeerAccess, "no peer access has been enabled between devices {} and {}", owner, user))
    setPeerAccess(call, user, owner, true);
  return call.error();
}
