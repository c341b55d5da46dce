// What a finding takes for granted, when the case that shows it was guessed.
#pragma once

#include "operators/sweep/runs.h"

namespace npusan::op {

struct Doubt {
  Words assumptions;
  bool serious = false;  // the finding is then no more than a warning
};

// Whether a wrong guess, and not a fault, could make the kernel leave a tensor so on plain sizes.
bool mayComeFromGuess(const Sighting& sighting, const Family& family, const Signature& signature);

// `sighting` is null for a failure of the host code.
Doubt doubtAbout(const Trial& trial, const Sighting* sighting, const Subject& subject);

}  // namespace npusan::op
