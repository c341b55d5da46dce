// Makes the cores of a launch's blocks, and runs them on the calling thread.
#pragma once

#include <array>
#include <memory>
#include <span>

#include "emulator/launch/current_core.h"

namespace npusan::model {

// A cube core and two vector cores.
constexpr u32 kMostCoresInBlock = 3;

template <class T>
using ForEachMember = std::array<T, kMostCoresInBlock>;

struct BlockRunner {
  // `place` says which physical cores it has. Its rings are those from `firstSeat` on.
  ForEachMember<std::unique_ptr<RunningCore>> makeBlock(u32 block, u32 place, u32 firstSeat,
                                                        const ForEachMember<Fiber*>& fibers) const;

  // Runs a core until it stops. False if it could do nothing.
  bool advance(RunningCore& running, u32 seat) const;

  // The cores of a block go round until they all wait, or one polls or stops though it could go on, or
  // `stops` says so after a core has run.
  bool takeTurn(std::span<RunningCore* const> cores, u32 firstSeat, const std::function<bool()>& stops) const;

  const LaunchPlan* plan;
  GlobalMemory* gm;
  SpareBuffers* spareBuffers;
  CrossCoreSignals* crossCore;
  Schedule* schedule;
  RingSet* rings;  // null if the kernel is not to be recorded
  GmJournal* journal = nullptr;
};

}  // namespace npusan::model
