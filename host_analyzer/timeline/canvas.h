// What the processes of all dumps share while they are drawn.
#pragma once

#include "host_analyzer/timeline/markers.h"

namespace npusan::timeline {

struct Canvas {
  explicit Canvas(const Verdict& verdict)
      : stacks(verdict.stacks), selection(verdict.selection), trace(stacks), markers(verdict) {}

  Stacks& stacks;
  const Selection& selection;
  Trace trace;
  Markers markers;

  // Of the dump that is being read.
  u64 instructionsAllowed = 0;

  u64 instructionsLeftOut = 0;
  u64 launchesChosen = 0;

  // The two ends of these may be in different dumps, and come in either order.
  using NotifyKey = std::array<u64, 3>;
  std::map<NotifyKey, SliceId> notifyRecords;
  std::vector<std::pair<NotifyKey, SliceId>> notifyWaits;
  std::map<u64, std::map<u64, StepId>> turns;  // of each shared memory
};

}  // namespace npusan::timeline
