// Follows a process's allocations from their start to their end, and links those that it shares.
#pragma once

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/checkers/pools.h"
#include "host_analyzer/checkers/tasks/transfers.h"

namespace npusan {

class Lifetimes {
 public:
  Lifetimes(Job& job, HostView& memory, TaskOrder& order, TaskRaces& races, const AnalysisOptions& options)
      : job_(&job),
        memory_(&memory),
        order_(&order),
        races_(&races),
        options_(&options),
        pools_(job.verdict, memory.gm) {}

  void allocate(const Allocate& allocate, StackId stack);
  void free(const Free& free, StackId stack);
  void endTensor(const TensorEnd& end, StackId stack);
  void divide(const PoolChange& change, StackId stack) { pools_.apply(change, stack); }
  void share(const SharedMemory& shared);
  void endProcess();

  // Some of this process's accesses are not in the records, so what other processes read may be
  // defined, and what looks unused may be used.
  void noteUnseenAccesses();

  bool sharesMemory() const { return !shared_.empty(); }

 private:
  void reuse(Buffer& tensor, StackId stack);
  void retire(Buffer& buffer, bool atExit);
  void reclaim(Buffer* buffer, StackId stack);
  void release(Buffer& buffer, StackId stack);

  Job* job_;
  HostView* memory_;
  TaskOrder* order_;
  TaskRaces* races_;
  const AnalysisOptions* options_;
  PoolChecker pools_;
  std::set<SharedBuffer*> shared_;
  std::map<i64, TestId> allocatedIn_;  // by address, if leaks or unused memory are looked for
  std::deque<i64> freedTensors_;       // the latest, by address
  bool seesAll_ = true;
};

}  // namespace npusan
