// Where the second run of `npusan debug` stops, from what the first has found.
#pragma once

#include <map>

#include "host_analyzer/report/renderers.h"
#include "recorder/dump/messages.h"

namespace npusan {

// Names a launch in every run of a program, whose processes may take turns differently.
struct LaunchName {
  std::string kernel;
  u32 device;
  LaunchNumber number;  // in its process
  u64 turn = 0;         // among the processes that have such a launch

  auto operator<=>(const LaunchName&) const = default;
};

class LaunchNamer {
 public:
  // Nothing unless the chunk begins a launch.
  std::optional<LaunchName> take(const Chunk& chunk);

 private:
  std::map<LaunchName, u64> turns_;
};

// Both are counted from 1, as the text report orders them. 0 leaves the choice to npusan.
struct DebugChoice {
  u32 finding = 0;
  u32 side = 0;
};

struct DebugStop {
  LaunchName launch;
  Execution execution;
  std::string heading;
  Frame frame;  // to select
};

// By default those of the first finding that has an instruction of a kernel: both sides of a conflict, or
// else the first. `launches` are in the order of their ids. Throws UsageError if the choice names no
// instruction.
std::vector<DebugStop> stopsFor(const Verdict& verdict, const std::vector<LaunchName>& launches,
                                DebugChoice choice);

}  // namespace npusan
