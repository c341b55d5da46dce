#pragma once

#include "host_analyzer/report/renderers.h"

namespace npusan {

// What `npusan op` ran of each operator, and which tiling keys and kernel lines it never reached.
std::vector<std::string> reachLines(const Verdict& verdict, const ReportOptions& options);

}  // namespace npusan
