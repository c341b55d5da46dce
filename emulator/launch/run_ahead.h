// Runs a launch's next blocks on all the host's cores, a batch at a time. A batch counts only if each block
// ran to its end in one turn and none touched what another wrote: then running them in turn would have given
// the same bytes and the same records. Any other batch is undone, and the launch goes on in turn.
#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <thread>

#include "emulator/launch/block_deadline.h"
#include "emulator/launch/block_runner.h"

namespace npusan::model {

// What running ahead keeps from one launch to the next.
struct HostCores {
  struct Worker {
    ForEachMember<std::optional<Fiber>> fibers;
    SpareBuffers spareBuffers;
  };

  // If it is 0, as many as the process may use, for blocks that are long enough to gain by it.
  u32 forcedThreads = 0;
  std::deque<Worker> workers;
  std::deque<GmJournal> journals;
};

class RunAhead {
 public:
  using Duration = std::chrono::nanoseconds;

  // Of the calling thread. It leaves out waiting for the analyzer, which more threads would not shorten.
  static Duration processorTime();

  // How many threads are worth starting for the other blocks. One is the caller's.
  static u32 threadsFor(const HostCores& host, u32 blocks, Duration firstBlock);

  // It starts with block 1 of a launch that is recorded. Blocks take the `places` in rotation.
  RunAhead(const BlockRunner& inTurn, HostCores& host, u32 threads, std::vector<u32> places,
           Duration firstBlock);
  RunAhead(const RunAhead&) = delete;
  RunAhead& operator=(const RunAhead&) = delete;
  ~RunAhead();

  // Hands on the records of the next block. False if that block and all after it have yet to run.
  bool deliverNext();

 private:
  // The records point into the strings.
  struct Output {
    std::deque<std::string> bytes;
    std::vector<CoreRecords> records;
  };

  void startBatch();
  void finishBatch();
  void work(HostCores::Worker& worker);
  bool runBlock(const BlockRunner& runner, HostCores::Worker& worker, u32 block) const;

  DeadlineHandler deadlines_;
  BlockRunner inTurn_;
  HostCores* host_;
  u32 threads_;
  std::vector<u32> places_;
  Duration firstBlock_;
  u64 bytesPerBlock_ = 0;  // the most that one of the last batch needed

  u32 begin_ = 1;
  u32 end_ = 1;
  std::atomic<u32> nextToClaim_ = 0;
  GmJournal::Shared shared_;
  std::vector<Output> outputs_;
  std::chrono::steady_clock::time_point started_;
  std::vector<std::jthread> helpers_;

  std::deque<Output> ready_;
};

}  // namespace npusan::model
