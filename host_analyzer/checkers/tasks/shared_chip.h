// A kernel whose blocks wait for each other needs them all on the chip at once. Two such launches that
// nothing orders can each get some of the cores, unless one is in batch mode.
#pragma once

#include "host_analyzer/checkers/tasks/task_history.h"

namespace npusan {

class SharedChip {
 public:
  // For each such launch that is not in batch mode, as it ends. It started after `known`.
  void check(std::shared_ptr<const TaskRun> launch, const Actor& barrier, const TaskClock& known);

 private:
  struct Claim {
    std::shared_ptr<const TaskRun> launch;
    Actor barrier;
  };

  static void compare(const Claim& later, const Claim& earlier);

  // The latest of each stream and size is the one that others are least likely to follow.
  std::map<std::tuple<Lane, u32, u32>, Claim> claims_;
};

}  // namespace npusan
