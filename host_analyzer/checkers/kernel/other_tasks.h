// Flags in GM between a kernel and the tasks that run beside it. A poll follows the write that it sees, and
// whatever that write follows. The races and cache hazards that remain are found access by access.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/checkers/tasks/task_races.h"

namespace npusan {

class OtherTasksChecker {
 public:
  struct PerCore {
    // What the scalar unit knew of other tasks from each epoch on, and so when it filled a cache line.
    std::vector<std::pair<Epoch, Clock>> scalarKnowledge;
  };

  explicit OtherTasksChecker(const CheckerInputs& inputs);

  [[gnu::always_inline]] void on(const MemoryEvent& event, PerCore& core) {
    if (launch_->linked || event.actor.traits.polls) [[unlikely]]
      check(event, core);
  }
  void on(TurnsProposed& turns) const { turns.refused |= launch_->linked; }

 private:
  void check(MemoryEvent event, PerCore& core);
  void observe(const TaskAccess& poll, const Touch& touch, Clock& known);
  void learnFrom(std::span<const TaskAccess> writes, const TaskAccess& poll, Clock& known);
  void checkSeenStores(const Actor& poll, const Clock& known);
  void checkInvalidated(const TaskAccess& load, const Touch& touch, const Clock& known, const PerCore& core);
  bool filledBefore(const TaskAccess& write, const Actor& load, Buffer& buffer, i64 line,
                    const PerCore& core);

  OpenLaunch* launch_;
  TaskRaces* races_;
  bool enabled_;
};

}  // namespace npusan
