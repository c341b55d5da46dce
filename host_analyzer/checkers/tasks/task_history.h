// What earlier tasks have done to one allocation. An access leaves only when a later one by the same
// instruction and lane stands in for it, or when nothing can race with it any more.
#pragma once

#include <functional>

#include "host_analyzer/checkers/scene.h"
#include "host_analyzer/order/task_clock.h"

namespace npusan {

// A launch, a copy or a step of a collective.
struct TaskRun {
  Lane lane;
  Tick tick;
  u32 stream;  // 0 if a host thread does it
  u32 thread;
  u32 device;
  u32 process;
  std::string call;  // or the kernel
  StackId stack;
  std::optional<Scene> launch;
};

struct TaskAccess {
  std::shared_ptr<const TaskRun> task;
  Actor actor;  // in a launch
  Mode mode;
  AtomicMode atomic;
  // Counted from the start of the allocation, which each process may see at another address.
  Region region;
  bool starved = false;  // a polling read in a launch that did not finish
};

class TaskHistory {
 public:
  using Visitor = std::function<void(const TaskAccess&)>;

  void add(TaskAccess access);
  // Many launches are waited for before anything else happens, so their accesses are filed later.
  void add(std::shared_ptr<const TaskRun> launch, std::unique_ptr<History> accesses, i64 base);

  bool allKnownTo(const TaskClock& clock) const;
  // Visits the accesses that `clock` does not know to be complete, and whose span meets `span`.
  void forEachUnordered(const TaskClock& clock, Range span, bool readsToo, const Visitor& visit);
  // Drops the lanes that one process's `clock` knows wholly, unless others may use the allocation.
  void forget(const TaskClock& clock);
  void fileLaunches();

  bool shared = false;

 private:
  // By a bound on the span's size, then by its start.
  using Index = std::map<i64, std::multimap<i64, TaskAccess>>;

  struct LaneHistory {
    Tick newest = 0;
    Index reads;
    Index writes;  // and atomic updates
    std::shared_ptr<const TaskRun> unfiledLaunch;
    std::unique_ptr<History> unfiled;
    i64 unfiledBase = 0;

    void file(TaskAccess access);
    void fileLaunch();
  };

  std::map<Lane, LaneHistory> lanes_;
};

}  // namespace npusan
