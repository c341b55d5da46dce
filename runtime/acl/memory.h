// Which device an allocation is on, and what its reset does to it.
#pragma once

#include <optional>

#include "acl/acl.h"
#include "recorder/base/reflection.h"

namespace npusan::model {

// The driver is what refuses to reach another device, and ACL has this one code for most of its errors.
constexpr aclError kNoPeerAccess = ACL_ERROR_RT_DRV_INTERNAL_ERROR;

// These record nothing. A refusal leaves the check incomplete, and names `call`.
std::optional<u64> allocateGm(const char* call, u64 size, u32 device);
// False unless the address is the start of a live allocation.
bool releaseGm(u64 address);

// Nothing unless the address is in a live allocation that this process has made on a device.
std::optional<u32> deviceHolding(const void* address);

// The driver closes a device that has no context left, and that ends its allocations.
void reclaimMemory(u32 device);

}  // namespace npusan::model
