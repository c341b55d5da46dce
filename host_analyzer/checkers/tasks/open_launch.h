// A launch that has begun and not ended, as other tasks see it.
#pragma once

#include "host_analyzer/checkers/tasks/task_history.h"
#include "host_analyzer/shadow/buffer.h"

namespace npusan {

class TaskRaces;

class OpenLaunch {
 public:
  OpenLaunch(std::shared_ptr<TaskRun> run, TaskRaces& ofProcess);
  OpenLaunch(const OpenLaunch&) = delete;
  OpenLaunch& operator=(const OpenLaunch&) = delete;
  ~OpenLaunch() { dropHistories(); }

  // Makes one if there is none, and puts it first among the buffer's.
  History& historyOf(Buffer& buffer) {
    return buffer.history && buffer.history->launch == this ? *buffer.history : bringToFront(buffer);
  }
  // Two of its accesses to the buffer conflict.
  void noteRace(Buffer& buffer);
  // The allocations in which it has a history.
  const std::vector<Buffer*>& touched() const { return touched_; }
  std::vector<std::pair<Buffer*, std::unique_ptr<History>>> dropHistories();

  const std::shared_ptr<TaskRun> task;
  TaskRaces& races;
  const std::shared_ptr<FlushLog> flushes = std::make_shared<FlushLog>();
  // All that its polls have learnt, which the next task of its stream knows too.
  TaskClock learnt;
  // Scalar stores that a poll of another launch has seen on the model before any dcci of their line.
  struct SeenStore {
    MemoryObject allocation;
    TaskAccess store;
    TaskAccess poll;
  };
  std::vector<SeenStore> seenWhileCached;
  // Narrows an actor that stands for several SIMT threads to one that has accessed this byte, if it can.
  std::function<Actor(const Actor&, Space, i64 address)> nameThread;
  // A poll has passed between it and another task. Until then its accesses all have one place in the order of
  // tasks, and are compared with other tasks' when it ends. From then on each is compared as it happens.
  bool linked = false;
  // False once tasks that it may follow or precede have gone unrecorded.
  bool ordered = true;

 private:
  History& bringToFront(Buffer& buffer);
  std::unique_ptr<History> unlink(Buffer& buffer);

  std::vector<Buffer*> touched_;
};

}  // namespace npusan
