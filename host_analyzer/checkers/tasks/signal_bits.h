// Notifies and resettable events are each one bit. A wait is lost unless it ends before the bit is set again
// or cleared.
#pragma once

#include "host_analyzer/checkers/tasks/task_races.h"
#include "host_analyzer/findings/diagnostics/host_calls.h"

namespace npusan {

class SignalBits {
 public:
  SignalBits(Verdict& verdict, TaskOrder& order, const TaskRaces& races)
      : verdict_(&verdict), order_(&order), races_(&races) {}

  void check(const SignalUse& use, StackId stack);
  // After a wait has taken its signal, and before a record gives one.
  void check(const TaskRecord& task, StackId stack);
  void forgetEvent(u64 record) { events_.erase(record); }

 private:
  struct Wait {
    fault::SignalTask task;
    TaskId id;
  };
  struct EventUses {
    std::map<u32, Wait> waits;  // the last on each stream
    std::optional<fault::SignalTask> reset;
  };
  struct NotifyUses {
    std::optional<fault::SignalTask> record;
    std::optional<TaskId> wait;  // since that record
  };

  bool follows(const fault::SignalTask& task, TaskId wait) const;
  void reportEarlyReset(const fault::SignalTask& reset, const fault::SignalTask& wait) const;

  Verdict* verdict_;
  TaskOrder* order_;
  const TaskRaces* races_;
  std::map<u64, EventUses> events_;                     // by record
  std::map<std::pair<u64, u64>, NotifyUses> notifies_;  // by scope and id
  std::set<u32> overrunning_;                           // streams
};

}  // namespace npusan
