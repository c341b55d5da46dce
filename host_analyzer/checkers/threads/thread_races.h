// Races among the threads of a launch, and their loads of stale lines. docs/simt.md has the rules.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/checkers/threads/thread_caches.h"
#include "host_analyzer/checkers/threads/thread_order.h"
#include "host_analyzer/checkers/threads/thread_sites.h"

namespace npusan {

// What the cores of a launch share.
struct LaunchThreads {
  ThreadSites sites;
  ThreadShadow gm;
  Handovers handovers;
  ThreadCaches caches;
  std::unordered_map<u32, ThreadShadow> ub;  // by running core

  // The thread that an actor which stands for several has accessed this byte with, if that is still known.
  Actor nameThread(const Actor& actor, Space space, i64 address);
};

// Of one core.
class ThreadRaces {
 public:
  ThreadRaces(const CheckerInputs& inputs, LaunchThreads& launch, u32 core);
  ThreadRaces(const ThreadRaces&) = delete;
  ThreadRaces& operator=(const ThreadRaces&) = delete;
  ~ThreadRaces();

  ThreadOrder& order() { return order_; }
  void begin(const ThreadsBegin& begin, const SharedEpochs& before);
  void meet(Epoch now, bool ends);
  void flush(const ThreadFlush& flush);

  // The lanes' bytes lie inside their buffers. True if the access races, or reads a stale line.
  bool check(const Actor& actor, const LaneAccesses& access, Marking marking, const Clock& vectorPipe);

 private:
  using Entry = ThreadShadow::Entry;

  // One part of the access that is being checked.
  struct Current {
    const LaneAccesses& access;
    ThreadShadow& shadow;
    i64 line;
    Entry entry;
    bool races = false;
  };

  void checkLine(Current& now);
  void compare(Current& now, ThreadShadow::List& list, bool standsIn);
  void dropRedundant(Current& now, ThreadShadow::List& list);
  void checkCache(Current& now, const Clock& vectorPipe);
  void report(const Current& now, const Entry& earlier);
  std::optional<Frame> placeOfBarrier(StackId later, StackId earlier) const;

  bool precedes(const Entry& earlier, const Entry& now) const {
    return order_.precedes(earlier.core, earlier.warp(), earlier.epoch, now.warp());
  }
  Actor actorOf(const Entry& entry, i64 offset) const {
    return launch_->sites[entry.site].actorOf(entry.core, entry.epoch, entry.threadAt(offset));
  }
  Buffer* bufferAt(Space space, i64 address) const;

  const LaunchContext* context_;
  LaunchMemory* memory_;
  UndefinedReads* undefinedReads_;
  TaskId task_;
  LaunchThreads* launch_;
  u32 core_;
  ThreadOrder order_;
  ThreadsBegin begin_{};
  Epoch lastEnd_ = 0;
  std::vector<StackId> sinceBarrier_;  // the accesses, in the order in which each was first run
};

}  // namespace npusan
