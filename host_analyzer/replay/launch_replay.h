// Replays one launch. Each core's records are taken in order, and a core that waits for another
// is set aside until it is signalled, so findings do not depend on how the rings were drained.
#pragma once

#include "host_analyzer/replay/deadlocks.h"

namespace npusan {

class LaunchReplay {
 public:
  LaunchReplay(std::shared_ptr<TaskRun> task, Job& job, TaskRaces& races, Allocations& allocations,
               UndefinedData& undefined, const AnalysisOptions& options);

  void feed(const CoreRecords& chunk);

  // Why the device has given a launch up, besides what its records show.
  struct Circumstances {
    std::string_view rival;  // a kernel that competes with it for cores
    bool unsure;             // a task that would have ended its polls may yet come
    bool stopping;           // the program is being stopped from outside
  };
  void finish(bool abandoned, const Circumstances& circumstances);
  // Its records stop early. If they were `cut`, the kernel went on, and might have explained what it had
  // read.
  void abandon(bool cut);

  // Nothing if its blocks do not wait for each other, or its place among the tasks is not known.
  std::optional<Actor> barrier() const {
    return open_.races.judges(open_) ? state_.crossCore.firstBarrier() : std::nullopt;
  }

  // Tasks that it may have to do with go unrecorded.
  void loseOrder() { open_.ordered = false; }

  // For a debugger. A core is null before its first records and after its last.
  LaunchState& state() { return state_; }
  const CoreReplay* findCore(u32 core) const {
    return cores_.contains(core) ? cores_.at(core).get() : nullptr;
  }

 private:
  void retireIfFinished(u32 core);
  void explainHang(const Circumstances& circumstances);
  void conclude();

  Job* job_;
  bool reportsDeadlocks_;
  OpenLaunch open_;
  LaunchState state_;
  LiveCores cores_;
  std::vector<bool> started_;
  std::vector<u8> finishedInBlock_;
  u64 lost_ = 0;
};

}  // namespace npusan
