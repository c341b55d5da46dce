// Any operator of PyTorch's, as its schema and a stack of arguments show it.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/core/stack.h>

namespace npusan::pytorch {

// Such as "add" for aten::add_.Tensor. Empty for an operator that is not PyTorch's.
inline std::string_view stemOf(const c10::OperatorHandle& op) {
  std::string_view name = op.operator_name().name;
  if (!name.starts_with("aten::")) return {};
  name.remove_prefix(std::strlen("aten::"));
  return name.substr(0, name.find_last_not_of('_') + 1);
}

// The host needs its answer, or the size of its result. Only a mask makes that of `index` unknown, and
// PyTorch has turned it into numbers by then.
inline bool holdsUpHost(const c10::OperatorHandle& op) {
  return op.hasTag(at::Tag::data_dependent_output) ||
         (op.hasTag(at::Tag::dynamic_output_shape) && stemOf(op) != "index");
}

inline bool isWritten(const c10::Argument& argument) {
  return argument.alias_info() != nullptr && argument.alias_info()->isWrite();
}

template <class Convert>
void convertTensors(c10::IValue& value, Convert convert) {
  if (value.isTensor()) {
    value = convert(value.toTensor());
  } else if (value.isTensorList() || value.isOptionalTensorList()) {
    const c10::impl::GenericList list = value.toList().copy();
    for (size_t i = 0; i < list.size(); ++i) {
      if (const c10::IValue& item = list.get(i); item.isTensor()) list.set(i, convert(item.toTensor()));
    }
    value = list;
  }
}

inline void runCpuKernel(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
}

}  // namespace npusan::pytorch
