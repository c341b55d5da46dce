#pragma once

#include "host_analyzer/replay/core_replay.h"

namespace npusan {

// The cores that have started and not finished, by index.
using LiveCores = std::map<u32, std::unique_ptr<CoreReplay>>;

// Whether a core that has not returned waits for nothing but GM.
bool anyPolls(const LiveCores& cores);

// Follows who waits for whom among the cores of a launch that cannot go on, and reports each wait at which
// such a chain ends or closes. `started` says which cores ever ran, and `rival` names a kernel that competes
// for them.
std::vector<Finding*> reportDeadlocks(const LaunchState& launch, const LiveCores& cores,
                                      const std::vector<bool>& started, std::string_view rival);

}  // namespace npusan
