// ACL's profiling calls. The model's times say nothing about a device, so they write no profile.
#include <atomic>

#include "acl/acl_prof.h"
#include "recorder/dump/task_messages.h"

struct aclprofConfig {};
struct aclprofStepInfo {};

namespace {

// The profiler's refusals cost a program only its profile, so they are no findings.
aclError acceptUnlessNull(const void* argument) {
  return argument != nullptr ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

}  // namespace

aclError aclprofInit(const char* resultPath, size_t /*length*/) { return acceptUnlessNull(resultPath); }
aclError aclprofFinalize() { return ACL_SUCCESS; }

aclprofConfig* aclprofCreateConfig(uint32_t* devices, uint32_t count, aclprofAicoreMetrics /*metrics*/,
                                   const aclprofAicoreEvents* /*events*/, uint64_t /*kinds*/) {
  return devices != nullptr && count > 0 ? new aclprofConfig : nullptr;
}

aclError aclprofDestroyConfig(const aclprofConfig* config) {
  const aclError outcome = acceptUnlessNull(config);
  delete config;
  return outcome;
}

aclError aclprofSetConfig(aclprofConfigType /*type*/, const char* value, size_t /*length*/) {
  return acceptUnlessNull(value);
}
aclError aclprofStart(const aclprofConfig* config) { return acceptUnlessNull(config); }
aclError aclprofStop(const aclprofConfig* config) { return acceptUnlessNull(config); }

aclprofStepInfo* aclprofCreateStepInfo() { return new aclprofStepInfo; }
void aclprofDestroyStepInfo(aclprofStepInfo* step) { delete step; }
aclError aclprofGetStepTimestamp(aclprofStepInfo* step, aclprofStepTag /*tag*/, aclrtStream /*stream*/) {
  return acceptUnlessNull(step);
}

void* aclprofCreateStamp() { return new char; }
void aclprofDestroyStamp(void* stamp) { delete static_cast<char*>(stamp); }
aclError aclprofSetStampTraceMessage(void* stamp, const char* message, uint32_t /*length*/) {
  return acceptUnlessNull(message != nullptr ? stamp : nullptr);
}
aclError aclprofMark(void* stamp) { return acceptUnlessNull(stamp); }
aclError aclprofMarkEx(const char* message, size_t /*length*/, aclrtStream /*stream*/) {
  return acceptUnlessNull(message);
}
aclError aclprofPush(void* stamp) { return acceptUnlessNull(stamp); }
aclError aclprofPop() { return ACL_SUCCESS; }

aclError aclprofRangeStart(void* stamp, uint32_t* range) {
  static std::atomic<uint32_t> ranges = 0;
  if (stamp == nullptr || range == nullptr) return ACL_ERROR_INVALID_PARAM;
  *range = ranges++;
  return ACL_SUCCESS;
}
aclError aclprofRangeStop(uint32_t /*range*/) { return ACL_SUCCESS; }
aclError aclprofRangePushEx(aclprofEventAttributes* attributes) { return acceptUnlessNull(attributes); }
aclError aclprofRangePop() { return ACL_SUCCESS; }

uint64_t aclprofStr2Id(const char* text) { return npusan::nameId(text != nullptr ? text : ""); }
