// Replays dumps together, so that the ranks of a job can each have their own.
#pragma once

#include <functional>

#include "host_analyzer/checkers/options.h"
#include "host_analyzer/findings/verdict.h"

namespace npusan {

constexpr const char* kInterrupted = "npusan was interrupted; only what came before was checked";

// Asks `goOn` every few chunks. False if a dump was not read to its end.
bool replayDumps(
    const std::vector<std::string>& dumps, Verdict& verdict, const AnalysisOptions& options,
    const std::function<bool()>& goOn = [] { return true; });

}  // namespace npusan
