// The two halves of an aclnn call: the first runs the tiling function, and the second launches the kernel.
#include "runtime/acl/call.h"
#include "runtime/acl/launch.h"
#include "runtime/aclnn/binding.h"
#include "runtime/aclnn/operands.h"
#include "runtime/aclnn/package.h"
#include "runtime/binaries/launches.h"

using namespace npusan;
using namespace npusan::model;

namespace {

struct OperatorExecutor {
  std::vector<BoundPort> ports;
  op::Tiled tiled;
  op::LaunchKernel kernel = nullptr;  // null if there is nothing to compute
};

OperatorExecutor executorFor(const OperatorPackage& package, const op::Definition& definition,
                             Binding binding) {
  const auto isEmpty = [](const std::vector<op::HostTensor>& tensors) {
    return std::ranges::all_of(
        tensors, [](const op::HostTensor& tensor) { return std::ranges::count(tensor.shape, 0) > 0; });
  };
  if (!definition.launchesWhenEmpty && !definition.outputs.empty() &&
      std::ranges::all_of(binding.call.outputs, isEmpty))
    return {};
  const op::Tiled tiled = package.tile(binding.call);
  for (const op::Port& port : definition.outputs) {
    if (port.kernelSetsShape || (port.hasInitialValue && tiled.setsInitialValues)) {
      throw OperatorError{
          kInvalidOperand,
          fmt::format("{} of {} has no model in an aclnn call; `npusan op` can check this operator",
                      port.kernelSetsShape ? "OutputShapeDependOnCompute" : "InitValue", port.name),
          true};
    }
  }
  return {std::move(binding.ports), tiled, package.kernelFor(binding.call, tiled.key)};
}

// What the runtime copies to the device with a launch. It lasts until the kernel has run.
class StagedOperands {
 public:
  void* stage(std::string_view bytes) {
    staged_.push_back(stageInGm({reinterpret_cast<const u8*>(bytes.data()), bytes.size()}));
    if (!staged_.back())
      throw OperatorError{ACL_ERROR_RT_MEMORY_ALLOCATION, "there is no memory for its operands", true};
    return std::bit_cast<void*>(*staged_.back());
  }

  void* pointerTo(const BoundPort& port) {
    if (port.tensors.empty()) return nullptr;
    const BoundTensor& first = port.tensors.front();
    if (!port.isList) return first.values ? stage(*first.values) : std::bit_cast<void*>(first.address);
    std::vector<op::Shape> shapes;
    std::vector<u64> addresses;
    for (const BoundTensor& tensor : port.tensors) {
      shapes.push_back(tensor.shape);
      addresses.push_back(tensor.address);
    }
    return stage(op::tensorListBytes(shapes, addresses));
  }

 private:
  std::vector<std::shared_ptr<const u64>> staged_;
};

void launchOperator(const OperatorExecutor& executor, void* workspace, aclrtStream stream) {
  const auto staged = std::make_shared<StagedOperands>();
  std::vector<void*> pointers;
  pointers.reserve(executor.ports.size());
  for (const BoundPort& port : executor.ports) pointers.push_back(staged->pointerTo(port));
  // The kernel may copy a larger struct than that of its key.
  std::string tiling = executor.tiled.data;
  tiling.resize(op::kTilingCapacity);
  void* const tilingInGm = staged->stage(tiling);
  const KeptForLaunch kept(staged);
  executor.kernel(executor.tiled.blocks, stream, pointers.data(), workspace, tilingInGm, executor.tiled.key);
}

aclError failedOperator(Checks& checks, const OperatorError& error) {
  if (!error.lacksModel) return checks.refuse(error.code, error.reason);
  Process::lock()->fail(fmt::format("{} did not run: {}", checks.name(), error.reason));
  return error.code;
}

}  // namespace

int32_t npusanPrepareOperator(const char* call, const void* bridge, const char* type,
                              const npusanOperand* operands, uint64_t count, uint64_t* workspaceSize,
                              aclOpExecutor** executor) {
  Checks checks(call);
  if (!checks.require(workspaceSize != nullptr && executor != nullptr, kNullOperand,
                      "a pointer for its results is null"))
    return checks.error();
  try {
    const OperatorPackage package(*static_cast<const op::Bridge*>(bridge));
    const op::Definition definition = package.definitionOf(type);
    OperatorExecutor prepared = executorFor(package, definition, bindOperands(definition, {operands, count}));
    *workspaceSize = prepared.tiled.workspaceBytes;
    const Process::Locked process = Process::lock();
    *executor = static_cast<aclOpExecutor*>(Handles<OperatorExecutor>::add(std::move(prepared)));
    return ACL_SUCCESS;
  } catch (const OperatorError& error) {
    return failedOperator(checks, error);
  }
}

// An executor serves one call.
int32_t npusanRunOperator(const char* call, void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                          aclrtStream stream) {
  Checks checks(call);
  OperatorExecutor prepared;
  {
    const Process::Locked process = Process::lock();
    OperatorExecutor* found = Handles<OperatorExecutor>::find(executor);
    if (found == nullptr)
      return checks.refuse(kInvalidOperand, "its executor has been used, or never existed");
    if (checks.ownStream(stream) == nullptr) return checks.error();
    prepared = std::move(*found);
    Handles<OperatorExecutor>::remove(executor);
  }
  const u64 given = workspace != nullptr ? workspaceSize : 0;
  if (!checks.require(given >= prepared.tiled.workspaceBytes, kInvalidOperand,
                      "it is given {} bytes of workspace, and has asked for {}", given,
                      prepared.tiled.workspaceBytes))
    return checks.error();
  try {
    if (prepared.kernel != nullptr) launchOperator(prepared, workspace, stream);
    return ACL_SUCCESS;
  } catch (const OperatorError& error) {
    return failedOperator(checks, error);
  }
}

// They load and unload the vendor's built-in operators, of which npusan has none.
extern "C" [[gnu::visibility("default")]] aclError aclnnInit(const char* /*configuration*/) {
  return ACL_SUCCESS;
}
extern "C" [[gnu::visibility("default")]] aclError aclnnFinalize() { return ACL_SUCCESS; }
