// ACL's contexts, and the streams that belong to them. All is guarded by the process's lock.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "acl/acl.h"
#include "runtime/streams/streams.h"

namespace npusan::model {

// Threads may still name one that has ended, so it stays.
struct AclContext {
  u32 device;
  aclrtContext handle = nullptr;
  bool live = false;
  aclrtStream defaultStream = nullptr;  // made when it is first used
  std::vector<aclrtStream> streams;
};

// Null if the thread has chosen none, or that one has ended.
AclContext* currentContext();
// For a thread that the runtime starts.
void chooseContext(AclContext* context);
// That of the current context, or else 0.
u32 currentDevice();

// What a stream's handle stands for.
struct StreamEntry {
  Stream* stream;
  AclContext* context;
  std::map<aclrtStreamAttr, aclrtStreamAttrValue> attributes;
  std::optional<u64> subscriber;  // the thread that runs its callbacks
  bool hasHostFunctions = false;
};

aclrtStream defaultStreamOf(AclContext& context);
// Null if the device has as many as it can have.
aclrtStream openStream(AclContext& context);
// Ends the handle, and returns its stream, which may still have tasks.
Stream& closeStream(aclrtStream handle);

}  // namespace npusan::model
