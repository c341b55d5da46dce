// Calls whose effect on memory or on the order of tasks has no model. A program that only mentions one
// builds.
#include "runtime/acl/call.h"

using namespace npusan::model;

namespace {

aclError lackModel(const char* name) {
  const Call call(name);
  call->fail(fmt::format("{} has no model, so it failed where a device would have served it", name));
  return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
}

}  // namespace

aclError aclrtReserveMemAddress(void** /*address*/, size_t /*size*/, size_t /*alignment*/, void* /*wanted*/,
                                uint64_t /*flags*/) {
  return lackModel(__func__);
}
aclError aclrtReleaseMemAddress(void* /*address*/) { return lackModel(__func__); }
aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* /*kind*/,
                                          aclrtMemGranularityOptions /*option*/, size_t* /*bytes*/) {
  return lackModel(__func__);
}
aclError aclrtMallocPhysical(aclrtDrvMemHandle* /*memory*/, size_t /*size*/,
                             const aclrtPhysicalMemProp* /*kind*/, uint64_t /*flags*/) {
  return lackModel(__func__);
}
aclError aclrtFreePhysical(aclrtDrvMemHandle /*memory*/) { return lackModel(__func__); }
aclError aclrtMapMem(void* /*address*/, size_t /*size*/, size_t /*offset*/, aclrtDrvMemHandle /*memory*/,
                     uint64_t /*flags*/) {
  return lackModel(__func__);
}
aclError aclrtUnmapMem(void* /*address*/) { return lackModel(__func__); }
aclError aclrtMemSetAccess(void* /*address*/, size_t /*size*/, aclrtMemAccessDesc* /*rights*/,
                           size_t /*count*/) {
  return lackModel(__func__);
}
aclError aclrtHostRegister(void* /*host*/, uint64_t /*size*/, aclrtHostRegisterType /*type*/,
                           void** /*device*/) {
  return lackModel(__func__);
}
aclError aclrtHostUnregister(void* /*host*/) { return lackModel(__func__); }
aclError aclrtValueWrite(void* /*address*/, uint64_t /*value*/, uint32_t /*flags*/, aclrtStream /*stream*/) {
  return lackModel(__func__);
}
aclError aclrtValueWait(void* /*address*/, uint64_t /*value*/, uint32_t /*flags*/, aclrtStream /*stream*/) {
  return lackModel(__func__);
}
aclError aclrtStreamAbort(aclrtStream /*stream*/) { return lackModel(__func__); }
