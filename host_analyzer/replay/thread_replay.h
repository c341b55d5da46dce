// Replays the SIMT vector functions of one core. Each holds the head of the vector pipe's queue while the
// records of its threads come.
#pragma once

#include "host_analyzer/checkers/threads/thread_races.h"
#include "host_analyzer/checkers/threads/thread_summary.h"
#include "host_analyzer/findings/diagnostics/deadlocks.h"
#include "host_analyzer/replay/checkers.h"

namespace npusan {

struct LaunchState;

class ThreadReplay {
 public:
  ThreadReplay(LaunchState& launch, u32 core, CoreClocks& clocks, KernelCheckers::PerCore& checkerState);

  // False until its threads have ended.
  bool tryRun(const Actor& actor, const ThreadsBegin& begin);
  bool running() const { return phase_ == Phase::Running; }

  // One of RecordsOfThreads.
  void take(Actor actor, const Record& record);
  // After the scalar unit has made the access.
  void noteScalarFlag(const ScalarAccess& access);

  // Why the function that is running does not end.
  fault::Wait explain() const;
  bool spins() const { return running() && stuck_.size() == 1; }

 private:
  enum class Phase : u8 { Idle, Running, Ended };

  // Lanes whose bytes follow each other in one buffer.
  struct Run {
    u32 lane;
    u32 lanes;
    Buffer* buffer;  // null if the bytes are not all inside one, or are misaligned
    Range bytes;
  };

  template <class Other>
  void on(const Actor& /*actor*/, const Other& /*record*/) {}
  void on(const Actor& actor, const ThreadsEnd& end);
  void on(const Actor& actor, const WarpAccess& access) { check(actor, LaneAccesses(access)); }
  void on(const Actor& actor, const WarpScatter& access) { check(actor, LaneAccesses(access)); }
  void on(const Actor& actor, const LaneClash& clash);
  void on(const Actor& actor, const ThreadBarrier& barrier);
  void on(const Actor& actor, const ThreadFence& fence);
  void on(const Actor& actor, const ThreadFlush& flush);
  void on(const Actor& actor, const ThreadsStuck& stuck);
  void on(const Actor& actor, const ThreadUnset& unset);
  void on(const Actor& actor, const ThreadTrap& trap);

  void check(const Actor& actor, const LaneAccesses& access);
  void findRuns(const LaneAccesses& access);
  bool checkOrder(const Actor& actor, const LaneAccesses& access);
  void passFlags(const LaneAccesses& access, Marking marking);
  void checkValues(const Actor& actor, const LaneAccesses& access, const Run& run, bool races);
  void checkLane(const Actor& actor, const LaneAccesses& access, u32 lane, bool races);
  void deliver(MemoryEvent event);
  void checkAgainstPipes();
  Actor named(Actor actor, u32 thread) const;
  bool followsOrder() const;

  LaunchState* launch_;
  const LaunchContext* context_;
  u32 core_;
  CoreClocks* clocks_;
  KernelCheckers::PerCore* checkerState_;
  ThreadRaces races_;
  ThreadSummary summary_;
  Phase phase_ = Phase::Idle;
  Actor call_;
  bool hasFences_ = false;
  Dim3 threads_{kMostThreads, 1, 1};
  std::vector<Run> runs_;
  std::vector<std::pair<Actor, ThreadsStuck>> stuck_;  // if those were its last records
};

}  // namespace npusan
