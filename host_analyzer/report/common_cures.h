// One missing flag or barrier gives one finding.
#pragma once

#include "host_analyzer/findings/verdict.h"

namespace npusan {

// Moves each race that the cure of another would order into that one's `folded`. Baselines and suppressions
// know the races one by one, so this comes after them.
void foldByCure(Verdict& verdict);

}  // namespace npusan
