#include "runtime/aclnn/package.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>

#include "acl/acl_rt.h"
#include "recorder/chip/operator_names.h"
#include "runtime/binaries/compiler.h"
#include "runtime/recording/loaded_objects.h"

namespace npusan::model {
namespace {

constexpr aclError kTilingFailed = 561002;
constexpr aclError kKernelNotFound = 561003;

// A bridge serves one product and one thread at a time.
struct PackageState {
  std::mutex mutex;
  std::map<const op::Bridge*, std::pair<std::string, std::vector<op::Definition>>> described;
  std::map<std::vector<std::string>, op::LaunchKernel> kernels;
};

PackageState& packageState() {
  static PackageState& state = *new PackageState;  // outlives the program's destructors
  return state;
}

const std::vector<op::Definition>& describedFor(const op::Bridge& bridge, const std::string& soc) {
  auto& [product, definitions] = packageState().described[&bridge];
  if (product != soc) {
    const Soc found = findSoc(soc).value();
    definitions = op::decoded<std::vector<op::Definition>>(
        bridge.describe(soc.c_str(), computeUnitOf(found).c_str(), countedCoresOf(found.chip)));
    product = soc;
  }
  return definitions;
}

}  // namespace

OperatorPackage::OperatorPackage(const op::Bridge& bridge) : bridge_(bridge), soc_(aclrtGetSocName()) {}

op::Definition OperatorPackage::definitionOf(std::string_view type) const {
  const std::scoped_lock lock(packageState().mutex);
  const std::vector<op::Definition>& definitions = describedFor(bridge_, soc_);
  const auto found = std::ranges::find(definitions, type, &op::Definition::type);
  if (found == definitions.end())
    throw OperatorError{kKernelNotFound, fmt::format("its package does not define {}", type)};
  if (std::ranges::count(found->computeUnits, computeUnitOf(findSoc(soc_).value())) == 0) {
    throw OperatorError{kKernelNotFound,
                        fmt::format("{} is defined for {}, and the device is {}; --soc chooses another", type,
                                    fmt::join(found->computeUnits, ", "), soc_)};
  }
  if (!found->hasTiling) throw OperatorError{kTilingFailed, fmt::format("{} has no tiling function", type)};
  return *found;
}

op::Tiled OperatorPackage::tile(const op::Call& call) const {
  const std::scoped_lock lock(packageState().mutex);
  describedFor(bridge_, soc_);
  op::Tiled tiled = op::decoded<op::Tiled>(bridge_.tile(op::encoded(call)));
  if (!tiled.accepted)
    throw OperatorError{kTilingFailed, fmt::format("the tiling function of {} fails", call.type)};
  return tiled;
}

op::LaunchKernel OperatorPackage::kernelFor(const op::Call& call, u64 key) const {
  const std::vector<std::string> request = {"package",
                                            "kernel",
                                            objectAt(std::bit_cast<u64>(&bridge_)).value().path,
                                            soc_,
                                            call.type,
                                            std::to_string(call.row),
                                            std::to_string(key),
                                            call.deterministic ? "1" : "0"};
  const std::scoped_lock lock(packageState().mutex);
  op::LaunchKernel& kernel = packageState().kernels[request];
  if (kernel != nullptr) return kernel;
  const Compiled built = runOwnProgram("libexec/npusan-op", request);
  if (!built.output) throw OperatorError{kKernelNotFound, built.log, true};
  if (built.output->empty())
    throw OperatorError{kKernelNotFound,
                        fmt::format("the kernel of {} has no code for tiling key {}", call.type, key)};
  void* library = dlopen(built.output->c_str(), RTLD_NOW);
  if (library == nullptr) throw OperatorError{kKernelNotFound, dlerror(), true};
  return kernel = reinterpret_cast<op::LaunchKernel>(dlsym(library, "npusan_launch"));
}

}  // namespace npusan::model
