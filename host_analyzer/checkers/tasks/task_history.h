// What earlier tasks have done to one allocation. An access leaves only when a later one by the same
// instruction and lane stands in for it, or when nothing can race with it any more.
#pragma once

#include <functional>

#include "host_analyzer/findings/diagnostics/tasks.h"
#include "host_analyzer/order/launch_context.h"
#include "host_analyzer/order/task_clock.h"
#include "host_analyzer/shadow/flush_log.h"
#include "host_analyzer/shadow/history.h"
#include "host_analyzer/shadow/unsorted_list.h"

namespace npusan {

// What a poll needs of a task whose write it sees.
struct Pollable {
  TaskClock before;  // complete when the task starts, and for a copy the task too
  std::shared_ptr<FlushLog> flushes;
};

struct TaskRun : fault::Task {
  TaskId id;
  std::optional<LaunchContext> launch;
  std::unique_ptr<Pollable> pollable;  // if any kernel polls, or another process's might
  u64 callNumber = 0;                  // among the calls of its process, from 1, if one has queued it
};

struct TaskAccess {
  std::shared_ptr<const TaskRun> task;
  Actor actor;  // in a launch
  Mode mode;
  AtomicMode atomic;
  // Counted from the start of the allocation, which each process may see at another address.
  Region region;
  // Of a launch that is pollable, as a flag may vouch for only some of its members. It has that launch's
  // addresses.
  std::shared_ptr<const Series> series;
  bool starved = false;  // a poll in a launch that did not finish
  bool cached = false;   // by a core's scalar unit, through its data cache

  // `base` is the address of the allocation in the launch's process.
  static TaskAccess of(std::shared_ptr<const TaskRun> launch, const Series& series, i64 base);
  // It races with no write.
  bool polls() const { return actor.traits.polls && mode == Mode::Read; }
  i64 base() const { return series->span.begin - region.span().begin; }
  StackId ownStack() const { return task->launch ? actor.stack : task->stack; }
};

class TaskHistory {
 public:
  using Visitor = std::function<void(const TaskAccess&)>;

  void add(TaskAccess access);
  // Many launches are waited for before anything else happens, so their accesses are filed later.
  void add(std::shared_ptr<const TaskRun> launch, std::unique_ptr<History> accesses, i64 base);

  bool allKnownTo(const TaskClock& clock) const;
  // Visits the accesses that `clock` does not know to be complete, and that have a byte of `region`. Others
  // whose span meets its span may be among them.
  void forEachUnordered(const TaskClock& clock, const Region& region, bool readsToo, const Visitor& visit);
  // Makes each of those writes that overlaps `region` an access of its own, for a poll to see.
  void unfoldWrites(const TaskClock& clock, const Region& region);
  // Drops the lanes that one process's `clock` knows wholly, unless others may use the allocation.
  void forget(const TaskClock& clock);
  void fileLaunches();

  bool shared = false;

 private:
  // An access, which shares all but its address, core and epoch with another of its task.
  struct Entry {
    i64 begin;
    u32 core;
    Epoch epoch;
    std::shared_ptr<const TaskAccess> like;

    u64 rank() const { return u64{like->task->stack} << 32U | like->actor.stack; }
    i64 end() const { return begin + like->region.span().size(); }
    Region region() const { return like->region.shifted(begin - like->region.span().begin); }
    TaskAccess expand() const;

    bool standsInFor(const Entry& earlier) const;
    // A flag may vouch for one access of a launch and not for another.
    bool isToldApartFrom(const Entry& other) const { return like->series && like->task == other.like->task; }
    u64 hash() const { return mixed(mixed(mixed(begin, end()), rank()), like->series ? core : 0); }
    bool repeats(const Entry& earlier) const { return standsInFor(earlier) && !isToldApartFrom(earlier); }
  };

  class Index {
   public:
    void add(TaskAccess access);
    void sweep(const Region& region, const std::function<bool(const Entry&)>& erases);

   private:
    UnsortedList<Entry> unsorted_{8};
    Shelves<Entry> sorted_;
  };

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
