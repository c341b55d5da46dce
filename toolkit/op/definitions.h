#pragma once

#include <map>

#include "graph/any_value.h"
#include "register/op_impl_registry_base.h"
#include "toolkit/op/bridge.h"

namespace npusan::op {

struct Registered {
  Definition definition;
  gert::OpImplRegistry::OpImplFunctionsV2 functions;
  std::map<size_t, size_t> followed;  // the input whose shape an output has by Follow
};

// Each operator of OP_ADD, with the functions that its OpDef or IMPL_OP_* names.
std::vector<Registered> registeredOperators(const std::string& computeUnit);

}  // namespace npusan::op
