// What a launch is to run.
#pragma once

#include <functional>

#include "emulator/memory/gm_checksums.h"
#include "plugin/abi/mem_info.h"
#include "recorder/chip/soc.h"
#include "recorder/dump/messages.h"

namespace npusan::model {

// How a kernel divides UB, and for a pure SIMT kernel its grid.
struct ThreadPlan {
  u32 staticUbBytes;
  u32 sharedUbBytes;  // all but the threads' cache
  Dim3 blocks;
  Dim3 threads;
  u32 stackBytes;  // of each
};

struct LaunchPlan {
  LaunchNumber number;
  const Soc* soc;
  LaunchShape shape;
  std::function<void(CoreKind)> kernel;
  PointerRange image;
  ProgramData data;
  bool autoSync = true;
  GmChecksums* checksums = nullptr;  // if they are wanted
  ThreadPlan threads{};
};

}  // namespace npusan::model
