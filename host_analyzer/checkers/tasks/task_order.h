// The order among the tasks of one process: a clock for each of its threads and streams, and the
// rules that move knowledge between them. The rules are in docs/host.md.
#pragma once

#include <list>

#include "host_analyzer/checkers/tasks/job.h"

namespace npusan {

class TaskOrder {
 public:
  explicit TaskOrder(Job& job) : job_(&job), process_(job.newProcess()) {}

  // False while what it follows, in another process, has not been seen.
  bool canApply(const OrderEdge& edge) const;
  bool canAwait(const NotifyUse& notify) const {
    return notify.turn == 0 || job_->signals.contains(keyOf(notify));
  }

  void apply(const HostCall& call);
  void apply(const TaskBegin& begin);
  void apply(const OrderEdge& edge);
  void signal(u32 stream, const NotifyUse& notify);
  void await(u32 stream, const NotifyUse& notify);
  // The latest call queues the record of an event.
  void noteRecordCall(u32 stream, StackId stack) { recordCalls_[stream] = {calls_, stack}; }
  // The latest such call for the earlier's stream, if it came between those of two streams' tasks.
  StackId recordBetween(const TaskRun& earlier, const TaskRun& later) const;
  // The stream has waited for an event that was still set from an earlier record.
  void noteStaleWait(u32 stream) { workerOf(stream, 0).afterStaleWait = true; }

  // Nothing before a gap in the records can race with anything after it.
  void closeWindow();
  // A step may come long after its task began, knowing only what was known then.
  void allowLongTasks() { longTasks_ = true; }

  // From here on a kernel, of this process or another, may poll for what a task writes.
  void expectPolls() { pollable_ = true; }

  // The next task of a stream that touches memory, or for stream 0 that of the latest call's thread.
  std::shared_ptr<TaskRun> start(u32 stream, std::string_view call, StackId stack);
  // A launch is complete only when it has finished, and other tasks can run in between.
  std::shared_ptr<TaskRun> startLaunch(u32 stream, std::string_view kernel, StackId stack);
  void finishLaunch(const TaskRun& launch, const TaskClock& learnt);
  // What is complete before that task starts.
  const TaskClock& knownTo(const TaskRun& task) { return workerOf(task.stream, task.thread).clock; }
  // What is complete before any task that is still to come, if that can be told.
  const TaskClock* settled() const;

  bool precedesAllToCome(TaskId task) const;

  u32 process() const { return process_; }
  u32 deviceOf(u32 stream) { return workerOf(stream, caller_).device; }
  // Of its next task.
  Lane laneOf(u32 stream) { return chooseLane(workerOf(stream, caller_)); }
  // It stays the same, and no other stream of the job has it.
  Lane identityOf(u32 stream) { return workerOf(stream, caller_).identity; }
  bool idle() const { return queued_ == 0 && launches_ == 0; }

 private:
  struct QueuedCall {
    u64 number;
    TaskClock known;  // by the host
  };
  struct Worker {
    Lane identity;
    TaskClock clock;
    std::optional<Lane> lane;
    u32 device = 0;
    bool inLaunch = false;
    bool afterStaleWait = false;   // and no wait for an event since
    bool beginning = false;        // its latest task has begun, and may have done nothing yet
    u64 callNumber = 0;            // of that task
    std::list<QueuedCall> queued;  // whose tasks have not begun
  };
  struct LaneUse {
    Worker* worker;
    u64 latestTurn;
  };

  Worker& workerOf(u32 stream, u32 thread);
  Lane chooseLane(Worker& worker);
  std::optional<Lane> laneToContinue(const TaskClock& clock) const;
  std::shared_ptr<TaskRun> nextTask(u32 stream, std::string_view call, StackId stack);
  SharedBuffer& takeTurn(const OrderEdge& edge);
  void applyTurn(const OrderEdge& edge, TaskClock& clock);

  Job* job_;
  u32 process_;
  std::map<u32, Worker> threads_;
  std::map<u32, Worker> streams_;
  std::unordered_map<Lane, LaneUse> lanes_;
  u64 turns_ = 0;
  std::map<u64, TaskClock> events_;
  std::map<u32, std::pair<u64, StackId>> recordCalls_;  // by stream
  TaskClock anyThread_;
  std::map<u64, TaskClock> released_;  // by mutex, with 0 for what may have been any
  TaskClock anyReleased_;
  // All that other processes may have learnt from this one. It stands in for an edge that is missing.
  TaskClock exported_;
  TaskClock beforeWindow_;
  u32 caller_ = 0;
  u64 calls_ = 0;
  u64 queued_ = 0;
  u32 launches_ = 0;  // that are running
  bool longTasks_ = false;
  bool pollable_ = false;
};

}  // namespace npusan
