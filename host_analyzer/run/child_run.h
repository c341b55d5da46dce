// Runs a program to its end, or ends it, and collects the chunks that its processes send.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/run/supervision.h"
#include "recorder/dump/chunk.h"

namespace npusan {

struct RunPlan {
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;  // on top of this process's
  double timeoutSeconds = 0;                       // 0 for none
};

// Returns when the program has ended, and so has every process of it that uses the runtime; the last
// chunk is a RunEnd. `verdict` is told why the program was ended, and what it left running.
// If `consume` throws, the program is killed, and the cause of a MalformedData is returned.
std::optional<std::string> runAndCollect(const RunPlan& plan, const Supervision& supervision,
                                         Verdict& verdict, const std::function<void(const Chunk&)>& consume);

}  // namespace npusan
