// Follows the second run of `npusan debug`, and answers the program and gdb. Besides the program's question
// in recorder/dump/debugger_link.h, there are these, whose answers are JSON:
//
//   stops                                     the heading and the source line of each
//   pipes PID LAUNCH CORE                     a text
//   memory PID LAUNCH CORE SPACE ADDRESS SIZE the buffer's bounds, and which of those bytes are undefined
#pragma once

#include "host_analyzer/debug/pipe_log.h"
#include "host_analyzer/debug/stops.h"
#include "host_analyzer/replay/run_replay.h"
#include "host_analyzer/report/json.h"
#include "host_analyzer/trace/walker.h"

namespace npusan {

class Inspector {
 public:
  // `attach` is told of the first process that comes to a launch with a stop. No other process stops.
  Inspector(std::vector<DebugStop> stops, pid_t tracer, std::function<void(pid_t)> attach);
  Inspector(const Inspector&) = delete;
  Inspector& operator=(const Inspector&) = delete;

  void consume(const Chunk& chunk);
  std::string answer(std::string_view question);

 private:
  using LaunchOfProcess = std::pair<u32, LaunchNumber>;  // by the operating system's id
  struct Followed {
    u32 process;  // its number
    LaunchName name;
    PipeLog pipes;
  };
  class Reader;

  std::string stopsIn(LaunchOfProcess launch);
  Json describeStops() const;
  Json inspect(const std::string& subject, LaunchOfProcess launch, std::istream& words);

  std::vector<DebugStop> stops_;
  pid_t tracer_;
  std::function<void(pid_t)> attach_;
  std::optional<u32> attached_;
  Stacks stacks_;
  Verdict verdict_{stacks_};
  AnalysisOptions analysis_;
  RunReplay replay_{verdict_, analysis_};
  LaunchNamer namer_;
  LaunchName lastBegun_;
  std::map<LaunchOfProcess, Followed> open_;
  Walker walker_;
};

}  // namespace npusan
