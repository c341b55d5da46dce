// ACL graphs: while a stream is being captured its tasks are kept, to be run later and repeatedly.
#pragma once

#include "runtime/acl/call.h"

namespace npusan::model {

// Keeps the task, and returns true, if its stream is being captured.
bool capture(const Origin& origin, const Call::TaskMaker& make);

// A stream joins a capture by waiting for an event that was recorded in it.
void followCapture(const void* leader, const void* follower);

}  // namespace npusan::model
