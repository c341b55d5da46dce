// What each core of a launch has last issued to its pipes, and done with its flags.
#pragma once

#include <map>

#include "host_analyzer/replay/core_replay.h"
#include "host_analyzer/trace/readers.h"

namespace npusan {

class PipeLog {
 public:
  void add(const WalkedInstruction& instruction);
  // A line for each pipe and flag that the core has used. `replay` knows which pipes are held up, and may be
  // null.
  std::string describe(u32 core, const LaunchContext& context, const CoreReplay* replay) const;

 private:
  struct FlagUse {
    FlagName name;
    u64 sets = 0;
    u64 waits = 0;
    StackId lastSet = kNoStack;
    StackId lastWait = kNoStack;
  };
  struct CoreLog {
    std::map<u32, Actor> lastIssued;  // by queue
    std::map<u32, FlagUse> flags;     // by slot
  };

  std::map<u32, CoreLog> cores_;
};

}  // namespace npusan
