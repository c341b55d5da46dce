#include "deferral.h"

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

// Strides can decide which kernel runs, and with that the shapes of its results.
at::Tensor standInFor(const at::Tensor& tensor, int value) {
  const at::Tensor standIn = tensor.new_empty_strided(tensor.sizes(), tensor.strides());
  standIn.as_strided({static_cast<int64_t>(standIn.storage().nbytes() / standIn.itemsize())}, {1})
      .fill_(value);
  return standIn;
}

// A run on made-up inputs gives the real one's shapes. Zeros are valid indices, and ones valid divisors.
std::optional<torch::jit::Stack> trialResults(const HostOperator& host, const c10::OperatorHandle& op,
                                              const torch::jit::Stack& hostArguments) {
  if (op.hasTag(at::Tag::nondeterministic_seeded)) return std::nullopt;
  for (const int value : {0, 1}) {
    try {
      torch::jit::Stack trial = hostArguments;
      for (c10::IValue& argument : trial) {
        convertTensors(argument, [&](const at::Tensor& tensor) {
          return tensor.defined() && host.originalOf(tensor).is_privateuseone() ? standInFor(tensor, value)
                                                                                : tensor;
        });
      }
      runCpuKernel(op, &trial);
      return trial;
    } catch (const c10::Error&) {
      continue;
    }
  }
  return std::nullopt;
}

// PyTorch often passes an empty `out`, which the operator has to size. False if that cannot be done early.
bool sizeEmptyResults(HostOperator& host, const c10::OperatorHandle& op,
                      const torch::jit::Stack& hostArguments, const torch::jit::Stack& results) {
  if (std::ranges::none_of(results, [](const c10::IValue& result) { return result.toTensor().numel() == 0; }))
    return true;
  const std::optional<torch::jit::Stack> trial = trialResults(host, op, hostArguments);
  return trial &&
         std::ranges::equal(results, *trial, [&host](const c10::IValue& result, const c10::IValue& model) {
           return host.tryToResize(result.toTensor(), model.toTensor().sizes());
         });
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

std::optional<Deferral> deferIntoArguments(HostOperator& host, const c10::OperatorHandle& op,
                                           torch::jit::Stack hostArguments) {
  const c10::FunctionSchema& schema = op.schema();
  if (stemOf(op).empty() || holdsUpHost(op) || !std::ranges::all_of(schema.returns(), isWritten))
    return std::nullopt;
  // Random numbers are drawn in the order of the calls, which cannot wait for an input.
  if (takesGenerator(op) && std::ranges::count_if(hostArguments, &c10::IValue::isTensor) != 1)
    return std::nullopt;
  torch::jit::Stack results;
  for (size_t i = 0; i < hostArguments.size(); ++i) {
    if (!isWritten(schema.arguments()[i])) continue;
    if (!hostArguments[i].isTensor()) return std::nullopt;
    results.push_back(hostArguments[i]);
  }
  if (results.empty() || (!schema.returns().empty() && results.size() != schema.returns().size()) ||
      !sizeEmptyResults(host, op, hostArguments, results))
    return std::nullopt;
  results.resize(schema.returns().size());
  return Deferral{std::move(results), fillingOfArguments(op, std::move(hostArguments))};
}

std::optional<Deferral> deferIntoNewTensors(HostOperator& host, const c10::OperatorHandle& op,
                                            torch::jit::Stack hostArguments) {
  const c10::FunctionSchema& schema = op.schema();
  if (stemOf(op).empty() || holdsUpHost(op) || schema.is_mutable() || schema.returns().empty() ||
      !std::ranges::all_of(schema.returns(), isTensorOrList))
    return std::nullopt;
  std::optional<torch::jit::Stack> results = trialResults(host, op, hostArguments);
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
