// Vector clocks over the streams and host threads of a job. Each runs its tasks one after another.
#pragma once

#include <vector>

#include "host_analyzer/order/clock.h"

namespace npusan {

// A stream or a host thread, or several of which each follows the one before.
using Lane = u32;
// Counts a lane's tasks that touch memory, from 1.
using Tick = u64;

struct TaskId {
  Lane lane;
  Tick tick;

  auto operator<=>(const TaskId&) const = default;
};

// For each lane, the tasks that are known to be complete. A flag in GM can also tell how far the cores of the
// next one have come.
class TaskClock {
 public:
  Tick of(Lane lane) const {
    const Entry* entry = find(lane);
    return entry != nullptr ? entry->tick : 0;
  }
  bool knows(TaskId task) const { return of(task.lane) >= task.tick; }
  // Of a launch that is not known to be complete.
  SharedEpochs progressOf(TaskId launch) const;
  // The last epoch of that core's queue that is known to be complete.
  Epoch reachedBy(TaskId launch, u32 core, u32 queue) const;
  bool includes(const TaskClock& other) const;
  size_t lanes() const { return entries_.size(); }
  // With the latest task that it knows of each lane.
  template <class Visitor>
  void forEachLatest(Visitor visit) const {
    for (const Entry& entry : entries_) visit(TaskId{entry.lane, entry.tick});
  }

  void raise(TaskId task) { join({task.lane, task.tick, {}}); }
  void raise(TaskId launch, const SharedEpochs& progress) { join({launch.lane, launch.tick - 1, progress}); }
  void join(const TaskClock& other) {
    for (const Entry& entry : other.entries_) join(entry);
  }

 private:
  struct Entry {
    Lane lane;
    Tick tick;
    SharedEpochs next;
  };

  const Entry* find(Lane lane) const {
    const auto entry = std::ranges::lower_bound(entries_, lane, {}, &Entry::lane);
    return entry != entries_.end() && entry->lane == lane ? &*entry : nullptr;
  }
  void join(const Entry& other);

  std::vector<Entry> entries_;  // by lane
};

// All that one access knows to be complete in other tasks.
struct Viewpoint {
  TaskId task;
  const TaskClock& atStart;
  const Clock* clock = nullptr;  // of its queue, if it is a kernel's and that may have learnt more

  const TaskClock* learnt() const { return clock != nullptr ? clock->others.tasks() : nullptr; }
  Tick of(Lane lane) const {
    return std::max(atStart.of(lane), learnt() != nullptr ? learnt()->of(lane) : 0);
  }
  bool knows(TaskId other) const { return of(other.lane) >= other.tick; }
  Epoch reachedBy(TaskId launch, u32 core, u32 queue) const;
  // Whether it follows a flag from that launch.
  bool hasHeardOf(TaskId launch) const;
};

}  // namespace npusan
