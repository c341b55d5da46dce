#pragma once

#include "operators/sweep/subject.h"

namespace npusan::op {

// Checks one operator for about `seconds`, besides its builds. Adds to the result, and to the launches that
// the last run repeats, each with its size.
void sweepOperator(Subject& subject, double seconds, Progress& progress, OperatorResult& result,
                   std::vector<std::pair<u64, Launch>>& launches);

}  // namespace npusan::op
