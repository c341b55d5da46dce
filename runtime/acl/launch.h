// Queues a launch, however the program has asked for it.
#pragma once

#include "acl/acl.h"
#include "runtime/process/launch_task.h"

namespace npusan::model {

aclError launchKernel(KernelCall launch, aclrtStream stream);

}  // namespace npusan::model
