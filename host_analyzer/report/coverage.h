// What --coverage writes, and what the HTML page shows of it.
#pragma once

#include "host_analyzer/report/json.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {

// The tracefile of geninfo(1).
std::string renderLcov(const Verdict& verdict, const ReportOptions& options);

// A summary, and for each file the lines that never ran or that have a branch which was never taken.
Json coverageForPage(const Coverage& coverage, const SourceTree& sources);

}  // namespace npusan
