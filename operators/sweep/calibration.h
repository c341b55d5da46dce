// Tells wrong guesses from faults. A kernel that stays inside its tensors on plain sizes has been given the
// shapes that it expects.
#pragma once

#include "operators/sweep/evidence.h"

namespace npusan::op {

// The plain cases of each family that is not the user's own, with each choice of an attribute.
std::vector<Trial> calibrationCases(Subject& subject);

// Runs them, for up to `seconds` a family. Discards the families that another does better than, and drops the
// choices that may be wrong. Returns the gaps of those that stay.
Words calibrate(const std::vector<Trial>& cases, Subject& subject, Runs& runs, Evidence& evidence,
                double seconds);

}  // namespace npusan::op
