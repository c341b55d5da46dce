// Pairs the operations of two runs that npusan recorded. Schedules order ranks, threads and streams
// differently and addresses may differ, so only an operation's place in its stream identifies it.
#pragma once

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare {

// Each run is one dump, or one for each rank. `golden` is empty if there is only one run.
Runs openDumps(const std::vector<std::string>& target, const std::vector<std::string>& golden);

}  // namespace npusan::compare
