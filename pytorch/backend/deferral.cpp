#include "deferral.h"

#include <ATen/ops/zeros_like.h>

#include <algorithm>

namespace npusan::pytorch {
namespace {

bool takesGenerator(const c10::OperatorHandle& op) {
  return op.schema().argumentIndexWithName("generator").has_value();
}

std::function<void()> fillingOfArguments(const c10::OperatorHandle& op, torch::jit::Stack hostArguments) {
  if (!takesGenerator(op)) return [op, own = std::move(hostArguments)]() mutable { runCpuKernel(op, &own); };
  c10::IValue& result = *std::ranges::find_if(hostArguments, &c10::IValue::isTensor);
  const at::Tensor place = result.toTensor();
  const at::Tensor drawn = place.new_empty_strided(place.sizes(), place.strides());
  result = drawn;
  runCpuKernel(op, &hostArguments);
  return [place, drawn] { place.resize_(drawn.sizes()).copy_(drawn); };
}

bool isTensorOrList(const c10::Argument& result) {
  return *result.type() == *c10::TensorType::get() || *result.type() == *c10::ListType::ofTensors();
}

// These have the shapes of the real ones, as zeros are valid indices too. Nothing if it refuses them.
std::optional<torch::jit::Stack> resultsForZeros(const HostOperator& host, const c10::OperatorHandle& op,
                                                 torch::jit::Stack hostArguments) {
  for (c10::IValue& argument : hostArguments) {
    convertTensors(argument, [&host](const at::Tensor& tensor) {
      return tensor.defined() && host.originalOf(tensor).is_privateuseone() ? at::zeros_like(tensor) : tensor;
    });
  }
  try {
    runCpuKernel(op, &hostArguments);
  } catch (const c10::Error&) {
    return std::nullopt;
  }
  return hostArguments;
}

std::vector<at::Tensor> definedTensorsIn(torch::jit::Stack values) {
  std::vector<at::Tensor> tensors;
  for (c10::IValue& value : values) {
    convertTensors(value, [&tensors](const at::Tensor& tensor) {
      return tensor.defined() ? tensors.emplace_back(tensor) : tensor;
    });
  }
  return tensors;
}

}  // namespace

std::optional<Deferral> deferIntoArguments(const c10::OperatorHandle& op, torch::jit::Stack hostArguments) {
  const c10::FunctionSchema& schema = op.schema();
  if (stemOf(op).empty() || holdsUpHost(op) || !std::ranges::all_of(schema.returns(), isWritten))
    return std::nullopt;
  // Random numbers are drawn in the order of the calls, which cannot wait for an input.
  if (takesGenerator(op) && std::ranges::count_if(hostArguments, &c10::IValue::isTensor) != 1)
    return std::nullopt;
  torch::jit::Stack results;
  for (size_t i = 0; i < hostArguments.size(); ++i) {
    if (!isWritten(schema.arguments()[i])) continue;
    if (!hostArguments[i].isTensor() || hostArguments[i].toTensor().numel() == 0) return std::nullopt;
    results.push_back(hostArguments[i]);
  }
  if (results.empty() || results.size() != schema.returns().size()) return std::nullopt;
  return Deferral{std::move(results), fillingOfArguments(op, std::move(hostArguments))};
}

std::optional<Deferral> deferIntoNewTensors(HostOperator& host, const c10::OperatorHandle& op,
                                            torch::jit::Stack hostArguments) {
  const c10::FunctionSchema& schema = op.schema();
  if (stemOf(op).empty() || holdsUpHost(op) || op.hasTag(at::Tag::nondeterministic_seeded) ||
      schema.is_mutable() || schema.returns().empty() ||
      !std::ranges::all_of(schema.returns(), isTensorOrList))
    return std::nullopt;
  std::optional<torch::jit::Stack> results = resultsForZeros(host, op, hostArguments);
  if (!results) return std::nullopt;
  for (c10::IValue& result : *results) {
    convertTensors(
        result, [&host](const at::Tensor& model) { return model.defined() ? host.makeLike(model) : model; });
  }
  auto work = [op, own = std::move(hostArguments), places = definedTensorsIn(*results)]() mutable {
    runCpuKernel(op, &own);
    const std::vector<at::Tensor> values = definedTensorsIn(own);
    TORCH_CHECK(std::ranges::equal(places, values, &at::Tensor::is_same_size),
                "the shapes of its results depend on its data");
    for (size_t i = 0; i < places.size(); ++i) places[i].copy_(values[i]);
  };
  return Deferral{std::move(*results), std::move(work)};
}

}  // namespace npusan::pytorch
