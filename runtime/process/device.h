// One of the process's devices.
#pragma once

#include <utility>

#include "acl/acl.h"
#include "emulator/launch/core_pool.h"

namespace npusan::model {

struct Device {
  aclError takeError() { return std::exchange(error, ACL_SUCCESS); }

  const Soc* soc;  // lives as long as the process, as the program may keep its name
  CorePool cores;
  aclError error = ACL_SUCCESS;  // how the last task that went wrong ended
};

}  // namespace npusan::model
