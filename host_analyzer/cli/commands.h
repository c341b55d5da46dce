// The commands of `npusan`, after their options have been parsed.
#pragma once

#include <string>
#include <vector>

#include "host_analyzer/replay/options.h"
#include "host_analyzer/report/verdict.h"

namespace npusan {

// Shared by run and check.
struct CheckOptions {
  AnalysisOptions analysis;
  bool redundantSync = false;
  std::vector<std::string> reports;  // FORMAT or FORMAT:FILE
  Severity failOn = Severity::error;
};

struct RunOptions {
  std::vector<std::string> command;
  std::string dump;
  std::string soc;
  u64 ringBytes = 0;  // 0 leaves it to the runtime
  std::string onFull = "wait";
};

ExitStatus runCommand(const RunOptions& run, const CheckOptions& check);
ExitStatus checkCommand(const std::vector<std::string>& dumps, const CheckOptions& check);
ExitStatus printCommand(const std::string& dump, bool jsonLines);

}  // namespace npusan
