// Behind a kernel that waits for work which is yet to be queued, an operator has to return before it can be
// computed. These give nothing for one that cannot.
#pragma once

#include <optional>

#include "boxed.h"
#include "host_operator.h"

namespace npusan::pytorch {

struct Deferral {
  torch::jit::Stack results;   // the host's views of npu tensors
  std::function<void()> work;  // fills them
};

// For an operator that returns the arguments which it writes, or nothing.
std::optional<Deferral> deferIntoArguments(HostOperator& host, const c10::OperatorHandle& op,
                                           torch::jit::Stack hostArguments);
// For an operator that returns new tensors and changes no argument.
std::optional<Deferral> deferIntoNewTensors(HostOperator& host, const c10::OperatorHandle& op,
                                            torch::jit::Stack hostArguments);

}  // namespace npusan::pytorch
