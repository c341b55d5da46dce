// Each device has a page of registers through which its cores signal each other. The host asks for its
// address, and hands it to kernels. It is not memory, and lies just below the addresses of GM. Freestanding
// C++17.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

constexpr u64 kSyncAreasBegin = u64{15} << 40U;
constexpr u32 kSyncAreaBytes = 4096;

constexpr u64 syncAreaOf(u32 device) { return kSyncAreasBegin + u64{device} * kSyncAreaBytes; }
constexpr bool isSyncArea(u64 address) { return address - kSyncAreasBegin < u64{1} << 32U; }

}  // namespace npusan
