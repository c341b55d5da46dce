// One of the process's devices.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "acl/acl.h"
#include "emulator/launch/core_pool.h"

namespace npusan::model {

struct Device {
  aclError takeError() { return std::exchange(error, ACL_SUCCESS); }

  const Soc* soc;  // lives as long as the process, as the program may keep its name
  CorePool cores;
  aclError error = ACL_SUCCESS;  // how the last task that went wrong ended
  std::set<u32> peers;           // whose memory it has been given access to
  bool communicates = false;     // it has joined a communicator, which opens its members to each other
  u64 bytesInUse = 0;
  std::map<aclrtDevResLimitType, u32> coreLimits;  // which the host's tiling code is asked to keep to
};

}  // namespace npusan::model
