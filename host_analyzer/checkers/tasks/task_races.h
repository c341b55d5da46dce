// Races between tasks: of two streams, of a stream and the host, or of two host threads.
#pragma once

#include "host_analyzer/checkers/tasks/open_launch.h"
#include "host_analyzer/checkers/tasks/task_order.h"
#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {

class TaskRaces {
 public:
  TaskRaces(Job& job, TaskOrder& order) : job_(&job), order_(&order) {}

  // From here on the order of this process's tasks is not known.
  void giveUp() { ordered_ = false; }
  bool knowsOrder() const { return ordered_; }
  bool judges(const OpenLaunch& launch) const { return ordered_ && launch.ordered; }
  // The same, because `poller` may have seen a flag whose write cannot be placed.
  void giveUpAtPoll(const TaskRun& poller, std::string_view writer);
  // A launch whose accesses are not in the records.
  void noteUnseen(const TaskRun& launch) { unseen_.raise(launch.id); }
  bool followsAllUnseen(const TaskRun& task) const { return knownTo(task).includes(unseen_); }
  const TaskClock& knownTo(const TaskRun& task) const { return order_->knownTo(task); }

  // Checks and remembers an access by the host or a collective. True if it races.
  bool access(const std::shared_ptr<TaskRun>& task, Buffer& buffer, const Region& bytes, Mode mode,
              AtomicMode atomic = {});
  // Only checks. `clock` is that of a kernel's queue.
  bool check(Buffer& buffer, const TaskAccess& access, const Clock* clock = nullptr);
  // Checks what the launch has done so far, unless that has been done.
  void link(OpenLaunch& launch);
  // Takes over the launch's history of each allocation.
  void finishLaunch(OpenLaunch& launch, bool abandoned);
  // Reports a use that the free, or the end of a tensor, is not ordered after.
  void free(const TaskRun& task, Buffer& buffer);
  void setPeerAccess(const PeerAccess& change);

  // Visits the accesses by other tasks that `task` did not start after, with their launch if that still runs.
  // A running launch that is not linked will do the comparing itself, so it is left out unless `allLaunches`.
  struct Search {
    Region offsets;
    bool readsToo;
    bool allLaunches = false;
  };
  using Visitor = std::function<void(const TaskAccess&, OpenLaunch*)>;
  void forEachUnordered(const TaskRun& task, Buffer& buffer, const Search& search,
                        const Visitor& visit) const;
  // Makes each of those writes that overlaps `offsets` an access of its own.
  void unfoldWrites(const TaskRun& task, Buffer& buffer, const Region& offsets) const;

  void reportHazard(fault::Hazard hazard, const MemoryObject& buffer, const TaskAccess& access,
                    const TaskAccess& write, i64 lineOffset) const;

 private:
  TaskHistory& historyOf(Buffer& buffer);
  void forgetSettled(TaskHistory& history) const;
  bool mayConflict(const TaskRun& task, const Buffer& buffer) const;
  void findStarvedPolls(const Buffer& buffer, const TaskAccess& write);
  bool compare(Buffer& buffer, const TaskAccess& access, const TaskAccess& earlier, const Viewpoint& view);
  void checkSharedLines(const Buffer& buffer, const TaskAccess& write, const TaskAccess& earlier,
                        const Region& unordered) const;
  bool checkWrittenBack(const Buffer& buffer, const TaskAccess& access, const TaskAccess& store,
                        const Viewpoint& view) const;
  void reportUnrecordedUse(const Buffer& tensor, const TaskAccess& use) const;
  bool canReach(const TaskRun& launch, const Buffer& buffer) const;
  void excuseReads(Buffer& buffer, const TaskAccess& read, Tick after, const TaskAccess& write) const;

  Job* job_;
  TaskOrder* order_;
  bool ordered_ = true;
  TaskClock unseen_;
  std::set<std::pair<u32, u32>> peers_;
  std::vector<std::weak_ptr<TaskHistory>> ofLastLaunch_;
};

}  // namespace npusan
