// ACL's allocations. A free acts at once, and waits for no stream.
#include <fmt/format.h>

#include "runtime/acl/call.h"

using namespace npusan;
using namespace npusan::model;

namespace {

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
aclError refuseAllocation(const Call& call, u64 size, aclError error) {
  call->fail(fmt::format(
      "{} was refused {} bytes: {}", call.name(), size,
      size > Allocate::kMaxSize ? "the model's limit is 64 GiB" : "this machine has no memory for them"));
  return error;
}

aclError allocateOnDevice(void** pointer, size_t size, bool padded) {
  if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
  const Call call("aclrtMalloc");
  const std::optional<u64> address =
      size <= Allocate::kMaxSize ? call->machine().gm.allocate(size) : std::nullopt;
  if (!address) return refuseAllocation(call, size, ACL_ERROR_RT_MEMORY_ALLOCATION);
  call->recording().keep(
      Allocate{*address, size, AllocationKind::Device, hostStack(), currentContext().device, padded});
  return give(pointer, std::bit_cast<void*>(*address));
}

}  // namespace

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
  if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
  const Call call(__func__);
  const bool valid = call->machine().gm.release(std::bit_cast<u64>(pointer));
  recordFree(call, pointer, false, valid);
  return valid ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID;
}

aclError aclrtMallocHost(void** pointer, size_t size) {
  if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
  const Call call(__func__);
  *pointer = size <= Allocate::kMaxSize ? call->pinned().allocate(size) : nullptr;
  if (*pointer == nullptr) return refuseAllocation(call, size, ACL_ERROR_BAD_ALLOC);
  call->recording().keep(Allocate{std::bit_cast<u64>(*pointer), size, AllocationKind::Pinned, hostStack()});
  return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer) {
  if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
  const Call call(__func__);
  const bool valid = call->pinned().release(pointer);
  recordFree(call, pointer, true, valid);
  return valid ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtFreeWithDevSync(void* pointer) {
  aclrtSynchronizeDevice();
  return aclrtFree(pointer);
}

aclError aclrtFreeHostWithDevSync(void* pointer) {
  aclrtSynchronizeDevice();
  return aclrtFreeHost(pointer);
}
