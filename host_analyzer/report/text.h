// The piece of the text report that other commands share.
#pragma once

#include "host_analyzer/report/renderers.h"

namespace npusan {

// Each frame with its source line, indented.
std::string stackText(const std::vector<Frame>& frames, const ReportOptions& options);

}  // namespace npusan
