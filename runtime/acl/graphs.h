// ACL graphs: while a stream is being captured its tasks are kept, to be run later and repeatedly.
#pragma once

#include "runtime/acl/call.h"

namespace npusan::model {

// Keeps the task, and returns true, if its stream is being captured.
bool capture(const Origin& origin, const Call::TaskMaker& make);

// A stream joins a capture by waiting for an event that was recorded in it.
void followCapture(const void* leader, const void* follower);

// These take a stream or an event.
bool isCaptured(const void* member);
void leaveCapture(const void* member);

// The host cannot wait for tasks that are only being kept.
bool isUncaptured(Checks& checks, const Stream& stream);
// A synchronous copy would not be part of the graph, so most modes of capture forbid it.
bool mayBlock(Checks& checks, aclError otherwise);

}  // namespace npusan::model
