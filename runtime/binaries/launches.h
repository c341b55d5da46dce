// Launches whose arguments come as bytes.
#pragma once

#include <span>

#include "runtime/binaries/binary.h"

namespace npusan::model {

struct LaunchRequest {
  const void* function;  // its handle
  u32 blocks;
  aclrtStream stream;
  u32 blockOffset = 0;
  bool batchMode = false;
};

// Like the program's constants, the runtime's copy is always defined, and is nobody's to free. Null if there
// is no room.
std::shared_ptr<const u64> stageInGm(std::span<const u8> bytes);

LaunchRequest configured(LaunchRequest request, const aclrtLaunchKernelCfg* config);

// The runtime copies the bytes to the device, and makes each placeholder point to its data in that copy.
aclError launchWithHostArguments(Checks& checks, const LaunchRequest& request, std::span<const u8> arguments,
                                 std::span<const aclrtPlaceHolderInfo> placeholders);
// They are read when the kernel starts.
aclError launchWithDeviceArguments(Checks& checks, const LaunchRequest& request, const void* arguments,
                                   u64 size);
// With a pointer to each argument.
aclError launchWithArgumentArray(Checks& checks, const LaunchRequest& request, void* const* arguments);

}  // namespace npusan::model
