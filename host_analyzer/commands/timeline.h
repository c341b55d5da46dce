// `npusan timeline`: dumps as a trace for Perfetto, with their findings.
#pragma once

#include "host_analyzer/findings/verdict.h"

namespace npusan {

struct TimelineOptions {
  std::string output;
  Selection selection;
  u64 maxInstructions = 200'000;
};

ExitStatus timelineCommand(const std::vector<std::string>& paths, const TimelineOptions& options);

}  // namespace npusan
