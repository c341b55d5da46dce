// The calls with which a program describes its own allocator. They change nothing on the device.
// The handle of a heap or region is its address.
#include <atomic>
#include <span>

#include "ms_tools_ext.h"
#include "runtime/process/process.h"
#include "sanitizer_report.h"

using namespace npusan;
using namespace npusan::model;

namespace {

void tell(PoolOp op, const void* pointer, u64 value = 0) {
  if (pointer != nullptr)
    Process::lock()->recording().keep(PoolChange{op, std::bit_cast<u64>(pointer), value, hostStack()});
}

const void* addressOf(const mstxMemRegionRef_t& region) {
  return region.refType == MSTX_MEM_REGION_REF_TYPE_HANDLE ? region.handle : region.pointer;
}

template <class Item>
std::span<const Item> itemsAt(const void* array, size_t count) {
  return {static_cast<const Item*>(array), array != nullptr ? count : 0};
}

}  // namespace

void sanitizerReportMalloc(void* pointer, uint64_t size) { tell(PoolOp::Malloc, pointer, size); }
void sanitizerReportFree(void* pointer) { tell(PoolOp::Free, pointer); }

void mstxGetToolId(uint64_t* id) {
  if (id != nullptr)
    *id = Process::lock()->channel().connected() ? MSTX_TOOL_MSSANITIZER_ID : MSTX_TOOL_INVALID_ID;
}

mstxDomainHandle_t mstxDomainCreateA(const char* name) { return std::bit_cast<mstxDomainHandle_t>(name); }
void mstxDomainDestroy(mstxDomainHandle_t /*domain*/) {}

void mstxMarkA(const char* /*message*/, aclrtStream /*stream*/) {}
void mstxDomainMarkA(mstxDomainHandle_t /*domain*/, const char* /*message*/, aclrtStream /*stream*/) {}

mstxRangeId mstxRangeStartA(const char* message, aclrtStream /*stream*/) {
  static std::atomic<mstxRangeId> last;
  return message != nullptr ? ++last : MSTX_INVALID_ID;
}
mstxRangeId mstxDomainRangeStartA(mstxDomainHandle_t /*domain*/, const char* message, aclrtStream stream) {
  return mstxRangeStartA(message, stream);
}
void mstxRangeEnd(mstxRangeId /*range*/) {}
void mstxDomainRangeEnd(mstxDomainHandle_t /*domain*/, mstxRangeId /*range*/) {}

mstxMemHeapHandle_t mstxMemHeapRegister(mstxDomainHandle_t /*domain*/, const mstxMemHeapDesc_t* heap) {
  if (heap == nullptr || heap->typeSpecificDesc == nullptr) return nullptr;
  const auto& range = *static_cast<const mstxMemVirtualRangeDesc_t*>(heap->typeSpecificDesc);
  tell(PoolOp::AddHeap, range.ptr, range.size);
  return std::bit_cast<mstxMemHeapHandle_t>(range.ptr);
}

void mstxMemHeapUnregister(mstxDomainHandle_t /*domain*/, mstxMemHeapHandle_t heap) {
  tell(PoolOp::DropHeap, heap);
}

void mstxMemRegionsRegister(mstxDomainHandle_t /*domain*/, const mstxMemRegionsRegisterBatch_t* batch) {
  if (batch == nullptr) return;
  mstxMemRegionHandle_t* handle = batch->regionHandleArrayOut;
  for (const auto& range : itemsAt<mstxMemVirtualRangeDesc_t>(batch->regionDescArray, batch->regionCount)) {
    tell(PoolOp::AddRegion, range.ptr, range.size);
    if (handle != nullptr) *handle++ = std::bit_cast<mstxMemRegionHandle_t>(range.ptr);
  }
}

void mstxMemRegionsUnregister(mstxDomainHandle_t /*domain*/, const mstxMemRegionsUnregisterBatch_t* batch) {
  if (batch == nullptr) return;
  for (const auto& region : itemsAt<mstxMemRegionRef_t>(batch->refArray, batch->refCount)) {
    tell(PoolOp::DropRegion, addressOf(region));
  }
}

void mstxMemPermissionsAssign(mstxDomainHandle_t /*domain*/, const mstxMemPermissionsAssignBatch_t* batch) {
  static_assert(MSTX_MEM_PERMISSIONS_REGION_FLAGS_READ == PoolChange::kRead &&
                MSTX_MEM_PERMISSIONS_REGION_FLAGS_WRITE == PoolChange::kWrite);
  if (batch == nullptr) return;
  for (const auto& rule :
       itemsAt<mstxMemPermissionsAssignRegionsDesc_t>(batch->regionDescArray, batch->regionCount)) {
    tell(PoolOp::Protect, addressOf(rule.region), rule.flags);
  }
}

aclError sanitizerRtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy policy, const char* /*file*/,
                           int /*line*/) {
  return aclrtMalloc(pointer, size, policy);
}
aclError sanitizerRtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy,
                                 const char* /*file*/, int /*line*/) {
  return aclrtMallocCached(pointer, size, policy);
}
aclError sanitizerRtFree(void* pointer, const char* /*file*/, int /*line*/) { return aclrtFree(pointer); }
aclError sanitizerRtMemset(void* dst, size_t dstSize, int32_t value, size_t size, const char* /*file*/,
                           int /*line*/) {
  return aclrtMemset(dst, dstSize, value, size);
}
aclError sanitizerRtMemsetAsync(void* dst, size_t dstSize, int32_t value, size_t size, aclrtStream stream,
                                const char* /*file*/, int /*line*/) {
  return aclrtMemsetAsync(dst, dstSize, value, size, stream);
}
aclError sanitizerRtMemcpy(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind kind,
                           const char* /*file*/, int /*line*/) {
  return aclrtMemcpy(dst, dstSize, src, size, kind);
}
aclError sanitizerRtMemcpyAsync(void* dst, size_t dstSize, const void* src, size_t size, aclrtMemcpyKind kind,
                                aclrtStream stream, const char* /*file*/, int /*line*/) {
  return aclrtMemcpyAsync(dst, dstSize, src, size, kind, stream);
}
aclError sanitizerRtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                             size_t height, aclrtMemcpyKind kind, const char* /*file*/, int /*line*/) {
  return aclrtMemcpy2d(dst, dstPitch, src, srcPitch, width, height, kind);
}
aclError sanitizerRtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width,
                                  size_t height, aclrtMemcpyKind kind, aclrtStream stream,
                                  const char* /*file*/, int /*line*/) {
  return aclrtMemcpy2dAsync(dst, dstPitch, src, srcPitch, width, height, kind, stream);
}
