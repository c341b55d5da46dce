// What the frameworks' operations mean: which operands say nothing, and who communicates with whom.
#pragma once

#include <unordered_set>

#include "host_analyzer/compare/msprobe/names.h"

namespace npusan::compare::msprobe {

// Follows one rank through one step.
class Rules {
 public:
  explicit Rules(std::optional<u32> rank) : rank_(rank) {}

  void apply(Operation& operation);

 private:
  void followUninitialised(const OperationName& name, Operation& operation);
  void followSavedTensors(const OperationName& name, Operation& operation);

  std::optional<u32> rank_;
  std::unordered_set<size_t> uninitialised_;  // hashes of the two runs' checksums
  CallSet differingCalls_;                    // forward ones
};

}  // namespace npusan::compare::msprobe
