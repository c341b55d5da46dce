// Pairs remembered faults with findings. Each covers one, so a copy of a faulty line is new.
#pragma once

#include <functional>

#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/report/known/identity.h"

namespace npusan {

struct KnownFault {
  Identity identity;
  // Above 1, the identity describes only the first of this many occurrences.
  u64 occurrences = 1;

  auto operator<=>(const KnownFault&) const = default;
};

using FaultFilter = std::function<bool(size_t fault, const Finding&)>;

// For each of the verdict's findings, the index of the fault that covers it. The order of neither matters.
std::vector<std::optional<size_t>> matchFaults(const std::vector<KnownFault>& faults, const Verdict& verdict,
                                               const FaultFilter& mayCover = {});

// File names, lines and columns, by which findings have an order that does not depend on the run's.
using SourcePosition = std::vector<std::tuple<std::string_view, u32, u32, u64>>;
std::set<SourcePosition> positionsOf(const Finding& finding, const Stacks& stacks);

}  // namespace npusan
