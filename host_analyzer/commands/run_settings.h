// What `npusan run` tells the processes under it.
#pragma once

#include <map>

#include "host_analyzer/commands/check.h"

namespace npusan {

// By environment variable. Under an outer run, the chip and its sizes stay that run's unless they are chosen.
std::map<std::string, std::string> settingsOf(const RunOptions& run, const AnalysisOptions& analysis,
                                              const std::string& countsFolder, bool nested);

// The options, each after a space, that ask for findings which an outer run does not look for.
std::string checksBeyondOuterRun(const AnalysisOptions& analysis);

}  // namespace npusan
