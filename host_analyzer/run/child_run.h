// Runs a program to its end, or ends it, and collects the chunks that its processes send.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host_analyzer/run/collector.h"
#include "host_analyzer/run/supervision.h"
#include "recorder/dump/chunk.h"

namespace npusan {

struct RunPlan {
  std::vector<std::string> command;
  std::string name;                                // the program's argv[0]
  std::map<std::string, std::string> environment;  // on top of this process's
  double timeoutSeconds = 0;                       // 0 for none
  double idleSeconds = 0;  // the wait for a job that outlives the program; 0 for the default
};

struct RunOutcome {
  std::vector<std::string> daemons;   // that it left running
  bool stopped = false;               // npusan had to end the program
  std::optional<std::string> damage;  // why the chunks stop early
};

// Returns when the program has ended, and so has every process of it that uses the runtime. Among the chunks
// is a RunGap for each reason why some may be missing, and the last is a RunEnd. If `consume` throws, the
// program is killed; a MalformedData becomes the damage.
RunOutcome runAndCollect(
    const RunPlan& plan, const Supervision& supervision, const std::function<void(const Chunk&)>& consume,
    const std::function<void()>& started = [] {}, const TestAnswerer& answer = {});

}  // namespace npusan
