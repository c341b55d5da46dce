// Finds each operation of a device in another run, whatever order its streams were made and ran in.
#pragma once

#include "host_analyzer/compare/dump_log.h"

namespace npusan::compare {

// Either is null if only the other run has the operation.
using LoggedPair = std::pair<const LoggedOperation*, const LoggedOperation*>;

// In the target's order, and then those that only the golden run has. Unless both runs are `whole`, an
// operation that one of them lacks may just have been lost, and is left out.
std::vector<LoggedPair> pairByStream(const std::vector<LoggedOperation>& target,
                                     const std::vector<LoggedOperation>& golden, bool whole);

}  // namespace npusan::compare
