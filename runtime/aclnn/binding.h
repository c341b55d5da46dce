// Fits the operands of an aclnn call to an operator's definition.
#pragma once

#include <optional>
#include <span>

#include "npusan_aclnn.h"
#include "toolkit/op/bridge.h"

namespace npusan::model {

struct BoundTensor {
  op::Shape shape;
  i32 type = 0;
  i32 format = 0;
  std::optional<std::string> values;  // if it was given on the host
  u64 address = 0;                    // otherwise
};

struct BoundPort {
  std::vector<BoundTensor> tensors;  // none if it is left out
  bool isList = false;
};

struct Binding {
  op::Call call;
  std::vector<BoundPort> ports;  // inputs, then outputs
};

// Throws OperatorError.
Binding bindOperands(const op::Definition& definition, std::span<const npusanOperand> operands);

}  // namespace npusan::model
