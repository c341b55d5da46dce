// ACL's memory calls.
#include <cstdlib>

#include "acl/acl.h"
#include "emulator/runtime/device.h"
#include "emulator/runtime/graphs.h"

using namespace npusan;
using namespace npusan::model;

namespace {

u64 deviceAddress(const void* pointer) {
  const auto address = std::bit_cast<u64>(pointer);
  return GlobalMemory::contains(address) ? address : 0;
}

// A core's view of GM, through which an overrun by the host is absorbed like a kernel's.
Core hostPort(const Device::Locked& device) {
  return {device->soc().chip, CoreKind::Vector, device->machine().gm};
}

// The addresses say which way a copy goes.
void copyNow(const char* call, void* dst, const void* src, size_t size, aclrtStream stream) {
  const Address to{Space::GM, deviceAddress(dst)};
  const Address from{Space::GM, deviceAddress(src)};
  if (to.offset == 0 && from.offset == 0) {
    std::memmove(dst, src, size);
    return;
  }
  const Device::Locked device = Device::lock();
  device->channel().send(
      HostTransfer{call, to.offset, from.offset, size, Device::streamId(stream), hostStack()});
  if (from.offset == 0) {
    hostPort(device).write(to, src, size);
  } else if (to.offset == 0) {
    hostPort(device).read(from, dst, size);
  } else {
    hostPort(device).copy(to, from, size);
  }
}

void fillNow(const char* call, void* dst, int32_t value, size_t size, aclrtStream stream) {
  if (const u64 address = deviceAddress(dst); address != 0) {
    const Device::Locked device = Device::lock();
    device->channel().send(HostTransfer{call, address, 0, size, Device::streamId(stream), hostStack()});
    hostPort(device).fill({Space::GM, address}, value, size);
  } else {
    std::memset(dst, value, size);
  }
}

aclError copy(const char* call, void* dst, size_t dstSize, const void* src, size_t size, aclrtStream stream) {
  if (size == 0) return ACL_SUCCESS;
  if (dst == nullptr || src == nullptr || size > dstSize) return ACL_ERROR_INVALID_PARAM;
  submit(stream, call, [=] { copyNow(call, dst, src, size, stream); });
  return ACL_SUCCESS;
}

aclError copyRows(const char* call, void* dst, size_t dstPitch, const void* src, size_t srcPitch,
                  size_t width, size_t height, aclrtStream stream) {
  if (dst == nullptr || src == nullptr || width > dstPitch || width > srcPitch)
    return ACL_ERROR_INVALID_PARAM;
  for (size_t row = 0; row < height; ++row) {
    copy(call, static_cast<u8*>(dst) + row * dstPitch, width, static_cast<const u8*>(src) + row * srcPitch,
         width, stream);
  }
  return ACL_SUCCESS;
}

aclError fill(const char* call, void* dst, size_t dstSize, int32_t value, size_t size, aclrtStream stream) {
  if (dst == nullptr || size > dstSize) return ACL_ERROR_INVALID_PARAM;
  submit(stream, call, [=] { fillNow(call, dst, value, size, stream); });
  return ACL_SUCCESS;
}

}  // namespace

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy /*policy*/) {
  if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
  const Device::Locked device = Device::lock();
  const std::optional<u64> address =
      size <= Allocate::kMaxSize ? device->machine().gm.allocate(size) : std::nullopt;
  if (!address) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  device->channel().send(Allocate{*address, size, AllocationKind::Device, hostStack()});
  *pointer = std::bit_cast<void*>(*address);
  return ACL_SUCCESS;
}

aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, size, policy);
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
  return aclrtMalloc(pointer, roundUp(size, kBlockBytes), policy);
}

aclError aclrtFree(void* pointer) {
  if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
  const Device::Locked device = Device::lock();
  device->channel().send(Free{std::bit_cast<u64>(pointer), hostStack()});
  return device->machine().gm.release(std::bit_cast<u64>(pointer)) ? ACL_SUCCESS : ACL_ERROR_RT_PARAM_INVALID;
}

aclError aclrtMallocHost(void** pointer, size_t size) {
  if (pointer == nullptr || size == 0) return ACL_ERROR_INVALID_PARAM;
  *pointer = std::calloc(size, 1);
  return *pointer != nullptr ? ACL_SUCCESS : ACL_ERROR_BAD_ALLOC;
}

aclError aclrtFreeHost(void* pointer) {
  if (pointer == nullptr || deviceAddress(pointer) != 0) return ACL_ERROR_INVALID_PARAM;
  std::free(pointer);
  return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind /*kind*/) {
  return copy("aclrtMemcpy", dst, dstSize, src, size, nullptr);
}

aclError aclrtMemcpyAsync(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind /*kind*/,
                          aclrtStream stream) {
  return copy("aclrtMemcpyAsync", dst, dstSize, src, size, stream);
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                       size_t height, aclrtMemcpyKind /*kind*/) {
  return copyRows("aclrtMemcpy2d", dst, dstPitch, src, srcPitch, width, height, nullptr);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                            size_t height, aclrtMemcpyKind /*kind*/, aclrtStream stream) {
  return copyRows("aclrtMemcpy2dAsync", dst, dstPitch, src, srcPitch, width, height, stream);
}

aclError aclrtMemset(void* dst, size_t dstSize, int32_t value, size_t size) {
  return fill("aclrtMemset", dst, dstSize, value, size, nullptr);
}

aclError aclrtMemsetAsync(void* dst, size_t dstSize, int32_t value, size_t size, aclrtStream stream) {
  return fill("aclrtMemsetAsync", dst, dstSize, value, size, stream);
}
