// `npusan run` and `npusan check`: the same analysis, on live records or on dumps.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/debug/stops.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {

// Shared by run and check.
struct CheckOptions {
  AnalysisOptions analysis;
  bool redundantSync = false;
  Selection selection;
  std::vector<std::string> suppressions;
  std::vector<std::string> baselines;
  std::vector<std::string> reports;  // FORMAT or FORMAT:FILE
  std::string logFile;
  std::string coverage;  // a file; not for check
  ReportOptions report;
  std::string colour = "auto";
  std::optional<double> progressSeconds;
};

struct RunOptions {
  std::vector<std::string> command;
  std::string programName;  // its argv[0], if that is not the command's first word
  std::string dump;
  std::set<std::string> sharedNames;  // of the outputs that come from NPUSAN_OPTIONS
  std::string soc;
  u64 ringBytes = 0;  // 0 leaves it to the runtime
  std::string onFull = "wait";
  double timeoutSeconds = 0;  // 0 for none
  std::string schedule;       // empty leaves it to a checker around this one
  bool checksums = false;
  bool confirm = false;
  bool debug = false;
  DebugChoice stopAt;
  std::string level = "instruction";
  bool recordFromStart = true;
  u32 devices = 0;         // 0 leaves it to the runtime
  double idleSeconds = 0;  // the same
  // For the trials of `npusan op`: each test has its own findings, and a run around this one is told nothing.
  bool trials = false;
};

// For a command that has to make its program first.
struct RunHooks {
  // Gets a temporary folder, and returns the program with its arguments.
  std::function<std::vector<std::string>(const std::string& folder)> prepare;
  // Comes before the known findings are set aside.
  std::function<void(Verdict&)> amend;
};

ExitStatus runCommand(const RunOptions& run, const CheckOptions& options, const RunHooks& hooks = {});
// Lets a run around this one know that `program` may not have been checked.
void tellOuterRun(const std::string& program, const std::string& failure);
ExitStatus checkCommand(const std::vector<std::string>& paths, const CheckOptions& options);

}  // namespace npusan
