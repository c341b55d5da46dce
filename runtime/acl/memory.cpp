// ACL's allocations. A free acts at once, and waits for no stream.
#include "runtime/acl/memory.h"

#include <map>

#include "recorder/chip/platform_figures.h"
#include "runtime/acl/call.h"

using namespace npusan;
using namespace npusan::model;

namespace {

struct Ownership {
  u32 device;
  bool reclaimed = false;
};

// By the allocation's address. Guarded by the process's lock.
std::map<u64, Ownership>& owningDevices() {
  static auto& all = *new std::map<u64, Ownership>;  // outlives the program's destructors
  return all;
}

bool mayAllocate(Call& call, void** pointer, size_t size) {
  return call.hasPlaceFor(pointer) && call.require(size > 0, ACL_ERROR_INVALID_PARAM, "the size is 0") &&
         call.context() != nullptr;
}

// A wrong free outside a window goes unreported, like any other fault there.
void recordFree(const Call& call, const void* pointer, bool pinned, bool valid) {
  const Free free{std::bit_cast<u64>(pointer), hostStack(), pinned};
  if (valid) {
    call->recording().keep(free);
  } else {
    call->recording().post(Level::api, free);
  }
}

// A device might have had the memory, so whatever the program does instead is not what it would do there.
void refuseAllocation(const char* call, u64 size) {
  Process::lock()->fail(fmt::format(
      "{} was refused {} bytes: {}", call, size,
      size > Allocate::kMaxSize ? "the model's limit is 64 GiB" : "this machine has no memory for them"));
}

aclError allocateOnDevice(void** pointer, size_t size, bool padded) {
  Call call("aclrtMalloc");
  if (!mayAllocate(call, pointer, size)) return call.error();
  const std::optional<u64> address = allocateGm(call.name(), size, currentDevice());
  if (!address) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  call->recording().keep(
      Allocate{*address, size, AllocationKind::Device, hostStack(), currentDevice(), padded});
  return call.give(pointer, std::bit_cast<void*>(*address));
}

}  // namespace

std::optional<u64> model::allocateGm(const char* call, u64 size, u32 device) {
  const Process::Locked process = Process::lock();
  const std::optional<u64> address =
      size <= Allocate::kMaxSize ? process->machine().gm.allocate(size) : std::nullopt;
  if (!address) return refuseAllocation(call, size), std::nullopt;
  owningDevices()[*address] = {device};
  process->device(device).bytesInUse += size;
  return address;
}

bool model::releaseGm(u64 address) {
  const Process::Locked process = Process::lock();
  if (const auto owner = owningDevices().extract(address))
    process->device(owner.mapped().device).bytesInUse -= process->machine().gm.near(address).end - address;
  return process->machine().gm.release(address);
}

std::optional<u32> model::deviceHolding(const void* address) {
  const Window allocation = Process::lock()->machine().gm.near(std::bit_cast<u64>(address));
  const auto owner = owningDevices().find(allocation.begin);
  if (owner == owningDevices().end() || !allocation.holds(std::bit_cast<u64>(address), 1))
    return std::nullopt;
  return owner->second.device;
}

// The model keeps the bytes, so that the program's own free still succeeds.
void model::reclaimMemory(u32 device) {
  const Process::Locked process = Process::lock();
  std::optional<HostStack> stack;
  for (auto& [address, owner] : owningDevices()) {
    if (owner.device != device || std::exchange(owner.reclaimed, true)) continue;
    if (!stack) stack = hostStack();
    process->recording().keep(Free{address, *stack, false, true});
  }
}

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  // A page of 1 GiB is not begun for the padding's sake.
  return allocateOnDevice(pointer, size,
                          policy != ACL_MEM_MALLOC_HUGE1G_ONLY && policy != ACL_MEM_MALLOC_HUGE1G_ONLY_P2P);
}

aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, size, policy);
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return allocateOnDevice(pointer, roundUp(size, kBlockBytes), false);
}

aclError aclrtFree(void* pointer) {
  if (pointer == nullptr) return kNothingToRelease;
  const Call call(__func__);
  const bool valid = releaseGm(std::bit_cast<u64>(pointer));
  recordFree(call, pointer, false, valid);
  return valid ? ACL_SUCCESS : keepError(ACL_ERROR_RT_PARAM_INVALID);
}

aclError aclrtMallocHost(void** pointer, size_t size) {
  Call call(__func__);
  if (!mayAllocate(call, pointer, size)) return call.error();
  *pointer = size <= Allocate::kMaxSize ? call->pinned().allocate(size) : nullptr;
  if (*pointer == nullptr) return refuseAllocation(call.name(), size), ACL_ERROR_BAD_ALLOC;
  call->recording().keep(Allocate{std::bit_cast<u64>(*pointer), size, AllocationKind::Pinned, hostStack()});
  return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer) {
  if (pointer == nullptr) return kNothingToRelease;
  const Call call(__func__);
  const bool valid = call->pinned().release(pointer);
  recordFree(call, pointer, true, valid);
  return valid ? ACL_SUCCESS : keepError(ACL_ERROR_RT_PARAM_INVALID);
}

aclError aclrtFreeWithDevSync(void* pointer) {
  aclrtSynchronizeDevice();
  return aclrtFree(pointer);
}

aclError aclrtFreeHostWithDevSync(void* pointer) {
  aclrtSynchronizeDevice();
  return aclrtFreeHost(pointer);
}

aclError aclrtGetMemInfo(aclrtMemAttr /*kind*/, size_t* free, size_t* total) {
  Call call(__func__);
  if (call.context() == nullptr) return call.error();
  const Device& device = call->device(currentDevice());
  const size_t all = outerMemoryOf(device.soc->chip, device.soc->name).globalBytes;
  call.give(total, all);
  return call.give(free, all - std::min<size_t>(all, device.bytesInUse));
}

aclError aclrtPointerGetAttributes(const void* pointer, aclrtPtrAttributes* attributes) {
  constexpr u32 kPageBytes = 4096;
  Call call(__func__);
  if (!call.given(pointer, "the address")) return call.error();
  aclrtMemLocation location{0, ACL_MEM_LOCATION_TYPE_UNREGISTERED};
  if (call->pinned().holding(pointer)) {
    location.type = ACL_MEM_LOCATION_TYPE_HOST;
  } else if (call->machine().gm.near(std::bit_cast<u64>(pointer)).holds(std::bit_cast<u64>(pointer), 1)) {
    location = {deviceHolding(pointer).value_or(currentDevice()), ACL_MEM_LOCATION_TYPE_DEVICE};
  }
  return call.give(attributes, {location, kPageBytes});
}
