// Replays one launch. Each core's records are taken in order, and a core that waits for another
// is set aside until it is signalled, so findings do not depend on how the rings were drained.
#pragma once

#include "host_analyzer/replay/deadlocks.h"

namespace npusan {

class LaunchReplay {
 public:
  LaunchReplay(Scene scene, Allocations& allocations, InitChecker& init, const AnalysisOptions& options);

  void feed(const CoreRecords& chunk);

  // When the launch ends on the device. If only its records end, conclude() reports what is known.
  void finish(const LaunchEnd& end);
  void conclude();

  // After finish(). The caller takes or resets the history of each.
  std::vector<Buffer*> takeTouchedAllocations() { return state_.memory.races().takeTouchedAllocations(); }

  const std::string& kernel() const { return state_.scene.kernel; }

 private:
  void retireIfFinished(u32 core);

  LaunchState state_;
  LiveCores cores_;
  std::vector<bool> started_;
  std::vector<u8> finishedInBlock_;
  u64 lost_ = 0;
};

}  // namespace npusan
