// Turns what the user has stated into cases to run as they are, and families to vary. It guesses the rest.
#pragma once

#include "operators/sweep/evidence.h"

namespace npusan::op {

struct Plan {
  std::vector<Trial> exactCases;
  Words remarks;
  Words gaps;
};

// Fills the subject's statements and families. Throws UsageError if a stated case is wrong or refused.
Plan planCases(Subject& subject, Evidence& evidence, Random& random, const std::function<bool()>& hasTime);

}  // namespace npusan::op
