// What the processes of a job share, whether their records are in one dump or in several. Things that
// cross processes are named by random numbers, so those of different runs never meet.
#pragma once

#include "host_analyzer/checkers/initialisation.h"
#include "host_analyzer/checkers/tasks/collectives.h"
#include "host_analyzer/checkers/tasks/stuck_waits.h"
#include "host_analyzer/checkers/tasks/task_history.h"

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
  // The same for all that the current launch has written.
  void spreadWrites(const Buffer& from) const;
  void forgetValues();
};

class Job {
 public:
  explicit Job(Verdict& conclusions) : verdict(conclusions), collectives(conclusions) {}

  Lane newLane() { return lanes_++; }
  u32 newProcess() { return processes_++; }

  // A read that races with a later task may have been reported as uninitialised already.
  void noteRacingRead(StackId stack);
  // A launch was abandoned while it polled for what a later task writes.
  void excuseDeadlock(const std::string& kernel) { starvedKernels_.insert(kernel); }

  // A process follows another whose records never came.
  void noteMissingRecords() { missesRecords_ = true; }

  // After the last record of the last process.
  void finish();

  Verdict& verdict;
  InitLedger ledger;
  Collectives collectives;
  StuckWaits stuckWaits;
  std::map<NotifyKey, TaskClock> signals;                                      // that no wait has taken yet
  std::map<NotifyKey, std::vector<InitChecker::Undefined>> undefinedInFlight;  // counted from a piece's start
  std::map<u64, SharedBuffer> sharedBuffers;

 private:
  Lane lanes_ = 0;
  u32 processes_ = 0;
  std::set<StackId> racingTaskReads_;
  std::set<std::string> starvedKernels_;
  bool missesRecords_ = false;
};

}  // namespace npusan
