// Turns the chunks of one launch into instructions.
#pragma once

#include "host_analyzer/trace/core_walk.h"
#include "host_analyzer/trace/readers.h"

namespace npusan {

// The record says something about the program, and keeps no pipe busy.
bool isBookkeeping(u8 tag, const Record& record);

class LaunchWalk {
 public:
  LaunchWalk(const LaunchBegin& begin, LaunchId id, Program& program)
      : launch_{id, begin.soc.chip, begin.shape}, program_(&program), returned_(begin.shape.cores()) {}

  void start(ProcessReader& process, const LaunchBegin& begin) { reader_ = process.open(launch_, begin); }
  // False if it skipped records of a kind that this version does not know. Throws MalformedData.
  bool take(const CoreRecords& chunk);
  void finish(const LaunchEnd* end);

 private:
  struct Core {
    CoreWalk walk;
    Actor actor;
    std::vector<u32> data;
    bool trialFollows = false;  // of a Narrowing
  };

  bool read(Core& core, std::string_view records);

  WalkedLaunch launch_;
  Program* program_;
  std::vector<bool> returned_;
  std::map<u32, Core> cores_;  // that are running
  std::unique_ptr<LaunchReader> reader_;
};

}  // namespace npusan
