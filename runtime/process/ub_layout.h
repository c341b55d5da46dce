// How a launch divides UB. From address 0 lie static arrays, dynamic memory, the reserve, and in a kernel
// that has threads their data cache.
#pragma once

#include <algorithm>

#include "recorder/chip/chips.h"
#include "runtime/process/launch_task.h"

namespace npusan::model {

struct UbLayout {
  explicit UbLayout(const KernelCall& call) {
    const Kernel& kernel = call.kernel;
    const u32 whole = bufferSize(kernel.chip, CoreKind::Vector, Space::UB);
    const u32 reserve = kernel.reservedUbBytes;
    shared = whole;
    most = usable = whole - reserve - (kernel.hasThreads ? kLeastThreadCacheBytes : 0);
    if (kernel.hasThreads) {
      asked = call.dynamicUbBytes ? kernel.staticUbBytes + std::min<u64>(*call.dynamicUbBytes, u64{1} << 60U)
                                  : most;
      const u32 granted = std::min<u64>(asked, most);
      shared = std::max<u32>(roundUp(granted, kBlockBytes) + reserve, whole - kMostThreadCacheBytes);
      // A kernel that only ever names addresses has stated no size, and keeps all that the cache leaves.
      usable = asked == 0 && !kernel.namesUb ? shared - reserve : granted;
    }
    kept = whole - usable;
    const u32 library = infoOf(kernel.chip).reservedUbKiB.library << 10U;
    const u32 spills = infoOf(kernel.chip).reservedUbKiB.spills << 10U;
    if (library > 0 && (reserve == library || reserve == library + spills)) scratch = shared - reserve;
  }

  u64 asked = 0;  // by a kernel that has threads
  u32 most;       // that it can have
  u32 usable;
  u32 kept;         // the rest
  u32 shared;       // all but the cache
  u32 scratch = 0;  // where Ascend C's part of the reserve begins, or 0
};

}  // namespace npusan::model
