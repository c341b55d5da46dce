// Runs every operator that has no npu kernel with its CPU kernel.
#include <torch/csrc/autograd/autograd_not_implemented_fallback.h>
#include <torch/library.h>

#include <algorithm>
#include <set>
#include <span>

#include "boxed.h"
#include "deferral.h"
#include "hooks.h"
#include "host_operator.h"
#include "memory.h"

namespace npusan::pytorch {
namespace {

using Names = std::set<std::string_view>;

NpusanFlow flowOf(const c10::OperatorHandle& op) {
  static const Names kSelecting = {"where",      "masked_fill",  "masked_scatter", "fill",
                                   "zero",       "lerp",         "scatter",        "scatter_reduce",
                                   "index_copy", "index_reduce", "triu",           "tril"};
  static const Names kMasking = {"bitwise_and", "bitwise_or", "logical_and", "logical_or"};
  static const Names kReducing = {
      "sum",      "nansum",       "mean", "prod", "max", "min", "amax", "amin", "aminmax",
      "argmax",   "argmin",       "all",  "any",  "var", "std", "norm", "dot",  "linalg_vector_norm",
      "mse_loss", "count_nonzero"};
  const std::string_view stem = stemOf(op);
  if (op.hasTag(at::Tag::data_dependent_output) || stem == "nonzero") return NPUSAN_FLOW_TO_HOST;
  if (stem.empty() || kSelecting.contains(stem)) return NPUSAN_FLOW_UNKNOWN;
  if (kMasking.contains(stem)) return NPUSAN_FLOW_MASKING;
  if (op.hasTag(at::Tag::pointwise)) return NPUSAN_FLOW_POINTWISE;
  return kReducing.contains(stem) ? NPUSAN_FLOW_REDUCTION : NPUSAN_FLOW_MIXING;
}

// It looks only at shapes and strides.
bool isView(const c10::OperatorHandle& op) {
  const auto aliases = [](const c10::Argument& result) {
    return result.alias_info() != nullptr && !isWritten(result);
  };
  return std::ranges::any_of(op.schema().returns(), aliases);
}

// A number may be a CPU tensor, and so may indices and sizes that the host reads.
bool mayBeOnHost(const c10::Argument& parameter, const at::Tensor& tensor) {
  static const Names kReadByHost = {"lengths", "input_lengths", "target_lengths", "batch_sizes", "scalars"};
  return !isWritten(parameter) && tensor.is_cpu() &&
         (tensor.dim() == 0 || kReadByHost.contains(parameter.name()) ||
          *parameter.type() == *c10::ListType::ofOptionalTensors());
}

c10::Device deviceOf(const c10::OperatorHandle& op, std::span<c10::IValue> arguments) {
  std::optional<c10::Device> ofTensors;
  std::optional<c10::Device> named;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (arguments[i].isDevice() && arguments[i].toDevice().is_privateuseone())
      named = arguments[i].toDevice();
    convertTensors(arguments[i], [&](const at::Tensor& tensor) {
      // Another library's operator has rules of its own.
      if (!tensor.defined() || mayBeOnHost(op.schema().arguments()[i], tensor) ||
          (stemOf(op).empty() && (ofTensors || !tensor.is_privateuseone())))
        return tensor;
      TORCH_CHECK(!ofTensors || *ofTensors == tensor.device(),
                  "Expected all tensors to be on the same device, but found at least two devices, ",
                  *ofTensors, " and ", tensor.device(), "! (in ", op.schema().name(), ")");
      ofTensors = tensor.device();
      return tensor;
    });
  }
  return named.value_or(ofTensors.value_or(deviceAt(-1)));
}

// With a `beta` of 0, as in addmm, `self` only gives the shape.
bool ignoresSelf(const c10::FunctionSchema& schema, std::span<const c10::IValue> arguments) {
  const std::optional<int> beta = schema.argumentIndexWithName("beta");
  return beta && schema.name().find("add") != std::string::npos && arguments[*beta].isScalar() &&
         arguments[*beta].toScalar().equal(0);
}

// Nothing unless it touches only a part of an npu tensor. To change a copy, it reads all of the tensor.
std::optional<Indexing> partialIndexingOf(const c10::OperatorHandle& op,
                                          std::span<const c10::IValue> arguments) {
  std::optional<Indexing> indexing = indexingOf(stemOf(op));
  if (!indexing) return std::nullopt;
  const at::Tensor& self = arguments.front().toTensor();
  const bool inPlace = isWritten(op.schema().arguments().front()) ||
                       (op.schema().arguments().back().is_out() && arguments.back().isSameIdentity(self));
  if (!self.is_privateuseone() || blockedLayoutOf(self) != nullptr ||
      inPlace != (indexing->effect != Indexing::Reads))
    return std::nullopt;
  const std::optional<int> accumulate = op.schema().argumentIndexWithName("accumulate");
  if (accumulate && arguments[*accumulate].toBool()) indexing->effect = Indexing::Adds;
  return indexing;
}

// An operator may overwrite indices that are a view of the tensor which they index.
torch::jit::Stack withLastingIndices(torch::jit::Stack hostArguments) {
  const at::Tensor self = hostArguments.front().toTensor();
  for (c10::IValue& argument : std::span(hostArguments).subspan(1)) {
    convertTensors(argument, [&self](const at::Tensor& tensor) {
      const bool mayChange = tensor.defined() && !tensor.is_floating_point() && tensor.is_alias_of(self);
      return mayChange ? tensor.clone() : tensor;
    });
  }
  return hostArguments;
}

// Without a selection it counts as touching the whole tensor.
void useIndexed(HostOperator& host, Indexing::Effect effect, const at::Tensor& hostSelf,
                std::optional<Selection> selection) {
  const at::Tensor self = host.originalOf(hostSelf);
  const bool reads = effect != Indexing::Writes;
  const bool writes = effect != Indexing::Reads;
  if (selection) {
    host.usePart(self, std::move(*selection), reads, writes);
  } else {
    host.use(self, reads, writes);
  }
}

void convertArguments(HostOperator& host, const c10::OperatorHandle& op, std::span<c10::IValue> arguments,
                      const std::optional<Indexing>& indexing) {
  const c10::FunctionSchema& schema = op.schema();
  const NpusanFlow flow = flowOf(op);
  const bool updatesEachElement = flow == NPUSAN_FLOW_POINTWISE || flow == NPUSAN_FLOW_MASKING;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const c10::Argument& parameter = schema.arguments()[i];
    const bool writes = isWritten(parameter);
    const bool reads =
        writes ? updatesEachElement && !parameter.is_out() : i > 0 || !ignoresSelf(schema, arguments);
    const bool whole = !indexing || (i > 0 && (!writes || indexing->effect == Indexing::Reads));
    convertTensors(arguments[i], [&](const at::Tensor& tensor) {
      return host.use(tensor, reads && whole, writes && whole);
    });
    if (arguments[i].isDevice() && arguments[i].toDevice().is_privateuseone())
      arguments[i] = c10::Device(c10::kCPU);
    if (parameter.name() == "generator")
      arguments[i] = hostGeneratorFor(arguments[i].toOptional<at::Generator>());
  }
}

void runOnHost(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  TORCH_CHECK_NOT_IMPLEMENTED(op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU), op.operator_name(),
                              " has a kernel neither for the npu (PrivateUse1) nor for the CPU");
  if (isView(op)) return runCpuKernel(op, stack);

  torch::jit::Stack arguments = torch::jit::pop(*stack, schema.arguments().size());
  HostOperator host(deviceOf(op, arguments));
  const std::optional<Indexing> indexing = partialIndexingOf(op, arguments);
  convertArguments(host, op, arguments, indexing);

  std::optional<Deferral> later;
  if (host.isHeldUp()) later = deferIntoArguments(host, op, arguments);
  if (host.isHeldUp() && !later) later = deferIntoNewTensors(host, op, arguments);
  torch::jit::Stack results = later ? std::move(later->results) : arguments;
  std::optional<Selection> selection;
  if (!later) {
    host.catchUp();
    const torch::jit::Stack before = indexing ? withLastingIndices(arguments) : torch::jit::Stack();
    runCpuKernel(op, &results);
    if (indexing) selection = selectionBy(indexing->form, before);
  }
  if (indexing) useIndexed(host, indexing->effect, arguments.front().toTensor(), std::move(selection));

  NpusanFlow flow = flowOf(op);
  for (size_t i = 0; i < results.size(); ++i) {
    convertTensors(stack->emplace_back(std::move(results[i])), [&](const at::Tensor& values) {
      // One along an axis needs only a part of its input.
      if (flow == NPUSAN_FLOW_REDUCTION && values.defined() && values.numel() != 1) flow = NPUSAN_FLOW_MIXING;
      return later || isWritten(schema.returns()[i]) ? host.originalOf(values) : host.upload(values);
    });
  }
  if (later) host.computeInTurn(std::move(later->work));
  host.finish(schema.name(), flow);
  if (holdsUpHost(op)) host.awaitStream();
}

void refuseAutocast(const c10::OperatorHandle& op, torch::jit::Stack* /*stack*/) {
  TORCH_CHECK_NOT_IMPLEMENTED(false,
                              "autocast on the npu is not supported by npusan; convert the tensors of ",
                              op.schema().name(), " yourself");
}

}  // namespace

TORCH_LIBRARY_IMPL(_, PrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<runOnHost>());
}

TORCH_LIBRARY_IMPL(_, AutocastPrivateUse1, library) {
  library.fallback(torch::CppFunction::makeFromBoxedFunction<refuseAutocast>());
}

// For an extension's operator that has no derivative. Older versions of PyTorch leave this to the device.
TORCH_LIBRARY_IMPL(_, AutogradPrivateUse1, library) {
  if (!c10::Dispatcher::singleton().hasBackendFallbackForDispatchKey(c10::DispatchKey::AutogradPrivateUse1))
    library.fallback(torch::autograd::basicAutogradNotImplementedFallback());
}

TORCH_LIBRARY_IMPL(aten, PrivateUse1, library) {
  // PyTorch's generic kernels for these end in a stub that each device has to replace.
  for (const char* name : {"convolution", "_convolution", "convolution_backward"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<runOnHost>());
  // These touch no element.
  for (const char* name : {"set_.source_Storage", "set_.source_Tensor", "is_set_to"})
    library.impl(name, torch::CppFunction::makeFromBoxedFunction<runCpuKernel>());
}

}  // namespace npusan::pytorch
