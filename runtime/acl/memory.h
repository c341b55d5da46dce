// Which device an allocation is on.
#pragma once

#include <optional>

#include "acl/acl.h"
#include "recorder/base/reflection.h"

namespace npusan::model {

// The driver is what refuses to reach another device, and ACL has this one code for most of its errors.
constexpr aclError kNoPeerAccess = ACL_ERROR_RT_DRV_INTERNAL_ERROR;

// Nothing unless the address is in a live allocation that this process has made on a device.
std::optional<u32> deviceHolding(const void* address);

}  // namespace npusan::model
