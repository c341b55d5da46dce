// Finds the first operation with equal inputs and different outputs.
#pragma once

#include <optional>

#include "host_analyzer/compare/base/runs.h"

namespace npusan::compare {

struct Sighting {
  const Track* track;
  Operation operation;
  std::string reason;  // why an operation that differs is not at fault
  Context context;
};

struct Divergence {
  // Each track's first, in the first round that has any; the earliest leads.
  std::vector<Sighting> culprits;
  // Where the runs part, unless that is at a culprit or after one.
  std::optional<Sighting> firstDifference;
  std::string lastEqual;  // the operation before it
  u64 compared = 0;
  u64 differing = 0;
  u64 excluded = 0;
};

// Operations whose names begin with one of `excluded` are passed over. Whatever limits or prevents
// the search is added to the survey of `runs`.
Divergence findDivergence(Runs& runs, const std::vector<std::string>& excluded);

}  // namespace npusan::compare
