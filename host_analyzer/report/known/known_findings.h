// Decides which findings count, once the analysis is over.
#pragma once

#include "host_analyzer/report/known/baseline.h"
#include "host_analyzer/report/known/suppressions.h"

namespace npusan {

// Shards that were built in different folders find the same faults under different paths.
void mergeAcrossCheckouts(Verdict& verdict, const SourceTree& sources);

// Moves what is suppressed or in the baseline out of the verdict's findings.
void setAsideKnown(Verdict& verdict, Suppressions& suppressions, const Baseline& baseline,
                   const SourceTree& sources);

}  // namespace npusan
