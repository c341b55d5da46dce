// What a finding takes for granted, when the case that shows it was guessed. A guess, if it is wrong, has
// certain effects. A finding is in doubt if it is such an effect, and there is reason to distrust the guess.
#pragma once

#include "operators/sweep/runs.h"

namespace npusan::op {

constexpr const char* kMeantCase = "the guessed case is one that the operator is meant for";

struct Doubt {
  Words assumptions;
  u32 reasons = 0;  // to distrust it; with any, the finding is no more than a warning
};

// A bit for each sort of finding.
using Effects = u32;
Effects effectOf(const Sighting* sighting);

// Whether a wrong guess, and not a fault, could have caused it.
bool mayComeFromGuess(const Trial& trial, const Sighting& sighting, const Subject& subject);

// `sighting` is null for a failure of the host code.
Doubt doubtAbout(const Trial& trial, const Sighting* sighting, const Subject& subject);

}  // namespace npusan::op
