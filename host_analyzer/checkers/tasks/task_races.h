// Races between tasks: of two streams, of a stream and the host, or of two host threads.
#pragma once

#include "host_analyzer/checkers/tasks/task_order.h"

namespace npusan {

// Such as "GM [0x100, 0x200)".
std::string describeBytes(const Buffer& buffer, Range bytes);
// As at(), for pinned memory too.
Finding about(const Buffer& buffer, Range bytes, Finding finding);

class TaskRaces {
 public:
  TaskRaces(Job& job, TaskOrder& order) : job_(&job), order_(&order) {}

  // From here on the order of this process's tasks is not known.
  void giveUp() { ordered_ = false; }

  void access(const std::shared_ptr<TaskRun>& task, Buffer& buffer, Range bytes, Mode mode,
              AtomicMode atomic = {});
  // Takes over the launch's history of each buffer.
  void finishLaunch(const std::shared_ptr<TaskRun>& launch, std::span<Buffer* const> touched, bool abandoned);
  // Reports a use that the free is not ordered after.
  void free(const TaskRun& task, Buffer& buffer);

  void setPeerAccess(const PeerAccess& change);

 private:
  TaskHistory& historyOf(Buffer& buffer);
  void forgetSettled(TaskHistory& history) const;
  void check(const Buffer& buffer, const TaskAccess& access);
  void checkPolls(const std::shared_ptr<TaskRun>& launch, const Buffer& buffer);
  void checkReach(const std::shared_ptr<TaskRun>& launch, const Buffer& buffer) const;
  void giveUpAtPolling(const TaskRun& poller, const TaskRun& writer);
  void report(const Buffer& buffer, const TaskAccess& access, const TaskAccess& earlier, Range offsets);
  FindingSite siteOf(const TaskAccess& access, const Buffer& buffer) const;
  StackId stackOf(const TaskAccess& access) const;
  std::string fixFor(const TaskRun& later, const TaskRun& earlier) const;

  Job* job_;
  TaskOrder* order_;
  bool ordered_ = true;
  std::set<std::pair<u32, u32>> peers_;
  std::vector<std::weak_ptr<TaskHistory>> ofLastLaunch_;
};

}  // namespace npusan
