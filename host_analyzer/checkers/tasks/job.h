// What the processes of a job share, whether their records are in one dump or in several. Things that
// cross processes are named by random numbers, so those of different runs never meet.
#pragma once

#include "host_analyzer/checkers/tasks/collectives.h"
#include "host_analyzer/checkers/tasks/stuck_waits.h"
#include "host_analyzer/checkers/tasks/task_history.h"
#include "host_analyzer/checkers/undefined_data.h"

namespace npusan {

// An allocation that several processes map. Each has a buffer of its own for it.
struct SharedBuffer {
  std::vector<Buffer*> views;
  std::shared_ptr<TaskHistory> tasks = std::make_shared<TaskHistory>();
  bool valuesKnown = true;  // false once a holder's writes may have gone unrecorded
  // Of its holders' hosts.
  u64 turn = 0;
  TaskClock told;

  // Gives the other views what `from` now holds in a region.
  void spread(const Buffer& from, const Region& region) const;
  void forgetValues();
};

class Job {
 public:
  explicit Job(Verdict& conclusions) : verdict(conclusions), collectives(conclusions) {}

  Lane newLane() { return lanes_++; }
  u32 newProcess() { return processes_++; }

  // The deadlock of a launch that polls stands only if nothing else could have ended the poll. If it is
  // `excusable`, the device gave up without knowing that.
  void notePollingDeadlock(Finding* finding, const TaskRun& launch, bool excusable);
  bool anyPollingDeadlock() const { return !pollingDeadlocks_.empty(); }
  // A later task writes what the launch polled for. True if that takes its deadlock back.
  bool excuseDeadlock(TaskId launch);
  // The records of a process were cut short, by a signal from outside or with the dump.
  void noteCut(u32 process) { cut_.insert(process); }
  // It has to do with other processes.
  void noteLinked(u32 process) { linked_.insert(process); }
  // A process follows another whose records never came.
  void noteMissingRecords() { missesRecords_ = true; }

  // After the last record of the last process.
  void finish();

  Verdict& verdict;
  UndefinedReads undefinedReads;
  Collectives collectives;
  StuckWaits stuckWaits;
  std::map<NotifyKey, TaskClock> signals;                         // that no wait has taken yet
  std::map<NotifyKey, std::vector<Undefined>> undefinedInFlight;  // counted from a piece's start
  std::map<u64, SharedBuffer> sharedBuffers;

 private:
  struct PollingDeadlock {
    Finding* finding;
    u32 process;
    bool excusable;
    TestId test;
  };

  Lane lanes_ = 0;
  u32 processes_ = 0;
  std::multimap<TaskId, PollingDeadlock> pollingDeadlocks_;
  std::set<u32> cut_;
  std::set<u32> linked_;
  bool missesRecords_ = false;
};

}  // namespace npusan
