// What depends on the order of all the chunks of a run: which process each belongs to, the numbers of
// launches, and the end. It keeps nothing of a process's contents, so those can be taken in later.
#pragma once

#include <map>

#include "host_analyzer/findings/finding.h"
#include "recorder/dump/messages.h"

namespace npusan {

// A chunk, decoded and placed in its run.
struct Arrival {
  std::optional<Message> message;  // none for the run's own chunks, or a kind that this version does not know
  u32 process = 0;                 // counted from 0, in the order in which processes begin
  LaunchId launch;                 // of a LaunchBegin
  std::optional<u32> replaced;     // of a ProcessBegin: the process that had its id until now
  std::optional<RunGap> gap;
  bool wholeRun = false;  // the gap is about all processes, and not just `process`
};

class RunWalk {
 public:
  // `run` says which of several dumps this is.
  explicit RunWalk(u32 run) : nextLaunch_{run} {}

  // Throws MalformedData.
  Arrival take(const Chunk& chunk);

  u64 launches() const { return nextLaunch_.number; }
  const std::optional<RunEnd>& end() const { return end_; }
  bool skippedChunks() const { return skippedChunks_; }

 private:
  std::map<u32, u32> processes_;  // by the operating system's id
  u32 processesBegun_ = 0;
  LaunchId nextLaunch_;
  u64 chunks_ = 0;
  std::optional<RunEnd> end_;
  bool skippedChunks_ = false;
};

}  // namespace npusan
