#include "runtime/binaries/launches.h"

#include <cstring>

#include "runtime/acl/call.h"
#include "runtime/acl/launch.h"

namespace npusan::model {
namespace {

u64 argumentBytesNeeded(const ListedKernel& kernel) {
  return kernel.pieces.empty() ? 0
                               : kernel.pieces.back().parameterStart + kernel.pieces.back().parameterBytes;
}

// From the chip's layout to that of the kernel's entry.
std::vector<u8> packArguments(const ListedKernel& kernel, std::span<const u8> given) {
  std::vector<u8> bytes(given.begin(), given.end());
  if (const u64 needed = argumentBytesNeeded(kernel); bytes.size() < needed) {
    Process::lock()->fail(
        fmt::format("{} takes {} bytes of arguments and was given {}; the rest read as zeros",
                    kernel.kernel.name, needed, bytes.size()),
        true);
    bytes.resize(needed);
  }
  std::vector<u8> packed(kernel.packedBytes);
  for (const ArgumentPiece& piece : kernel.pieces)
    std::copy_n(bytes.begin() + piece.parameterStart + piece.offset, piece.bytes,
                packed.begin() + piece.packedAt);
  return packed;
}

aclError submitKernel(const LaunchRequest& request, const KernelFunction& function,
                      std::function<std::vector<u8>()> readArguments, PointerRange argumentsInGm = {}) {
  if (request.blockOffset != 0) {
    Process::lock()->fail(fmt::format(
        "{} was launched with an offset to its block numbers, which has no model, and did not run",
        function.listed.kernel.name));
    return ACL_ERROR_RT_FEATURE_NOT_SUPPORT;
  }
  Kernel kernel = function.listed.kernel;
  kernel.batchMode |= request.batchMode;
  return launchKernel({kernel, function.library, {}, request.blocks, std::move(readArguments), argumentsInGm},
                      request.stream);
}

}  // namespace

std::shared_ptr<const u64> stageInGm(std::span<const u8> bytes) {
  const Process::Locked process = Process::lock();
  const u64 size = roundUp(bytes.size(), kBlockBytes) + kBlockBytes;  // kernels fetch whole blocks
  const std::optional<u64> address = process->machine().gm.allocate(size);
  if (!address) return nullptr;
  std::ranges::copy(bytes, process->machine().gm.near(*address).at(*address));
  process->recording().keep(Allocate{*address, size, AllocationKind::Image, hostStack(), currentDevice()});
  return {new u64(*address), [](const u64* staged) {
            Process::lock()->machine().gm.release(*staged);
            delete staged;
          }};
}

LaunchRequest configured(LaunchRequest request, const aclrtLaunchKernelCfg* config) {
  if (config == nullptr || config->attrs == nullptr) return request;
  for (const aclrtLaunchKernelAttr& attribute : std::span(config->attrs, config->numAttrs)) {
    if (attribute.id == ACL_RT_LAUNCH_KERNEL_ATTR_BLOCKDIM_OFFSET)
      request.blockOffset = attribute.value.blockDimOffset;
    if (attribute.id == ACL_RT_LAUNCH_KERNEL_ATTR_SCHEM_MODE)
      request.batchMode = attribute.value.schemMode == 1;
  }
  return request;
}

aclError launchWithHostArguments(Checks& checks, const LaunchRequest& request, std::span<const u8> arguments,
                                 std::span<const aclrtPlaceHolderInfo> placeholders) {
  const std::optional<KernelFunction> function = functionOf(checks, request.function);
  if (!function || (!arguments.empty() && !checks.given(arguments.data(), "the pointer to the arguments")) ||
      (!placeholders.empty() && !checks.given(placeholders.data(), "the array of placeholders")))
    return checks.error();
  for (const auto& [pointerAt, dataAt] : placeholders) {
    if (u64{pointerAt} + sizeof(u64) > arguments.size() || dataAt > arguments.size()) {
      return checks.refuse(
          ACL_ERROR_RT_PARAM_INVALID,
          fmt::format("a placeholder at offset {} for data at offset {} lies outside the {} bytes "
                      "of arguments",
                      pointerAt, dataAt, arguments.size()));
    }
  }
  const std::shared_ptr<const u64> staged = placeholders.empty() ? nullptr : stageInGm(arguments);
  if (!placeholders.empty() && !staged) {
    Process::lock()->fail(fmt::format("{} found no memory for a kernel's arguments", checks.name()));
    return ACL_ERROR_RT_MEMORY_ALLOCATION;
  }
  std::vector<u8> bytes(arguments.begin(), arguments.end());
  for (const auto& [pointerAt, dataAt] : placeholders) {
    const u64 pointer = *staged + dataAt;
    std::memcpy(&bytes[pointerAt], &pointer, sizeof pointer);
  }
  return submitKernel(request, *function,
                      [staged, packed = packArguments(function->listed, bytes)] { return packed; });
}

aclError launchWithDeviceArguments(Checks& checks, const LaunchRequest& request, const void* arguments,
                                   u64 size) {
  const std::optional<KernelFunction> function = functionOf(checks, request.function);
  if (!function || !checks.given(arguments, "the pointer to the arguments")) return checks.error();
  const auto bytesInGm = [address = std::bit_cast<u64>(arguments), size]() -> const u8* {
    const Window allocation = Process::lock()->machine().gm.near(address);
    return allocation.holds(address, size) ? allocation.at(address) : nullptr;
  };
  if (bytesInGm() == nullptr) {
    return checks.refuse(
        ACL_ERROR_RT_PARAM_INVALID,
        fmt::format("its {} bytes of arguments are not in an allocation on the device; copy them "
                    "there, or call aclrtLaunchKernelWithHostArgs",
                    size));
  }
  const auto read = [bytesInGm, size, kernel = function->listed] {
    if (const u8* bytes = bytesInGm()) return packArguments(kernel, {bytes, size});
    Process::lock()->fail(fmt::format("the arguments of {} were freed before it ran", kernel.kernel.name));
    return std::vector<u8>(kernel.packedBytes);
  };
  return submitKernel(request, *function, read,
                      {std::bit_cast<u64>(arguments), std::min(size, argumentBytesNeeded(function->listed))});
}

aclError launchWithArgumentArray(Checks& checks, const LaunchRequest& request, void* const* arguments) {
  const std::optional<KernelFunction> function = functionOf(checks, request.function);
  if (!function) return checks.error();
  std::vector<u8> bytes(argumentBytesNeeded(function->listed));
  for (const ArgumentPiece& piece : function->listed.pieces) {
    if (!checks.given(static_cast<const void*>(arguments), "the array of arguments") ||
        !checks.given(arguments[piece.parameter], "a pointer in the array of arguments"))
      return checks.error();
    std::memcpy(&bytes[piece.parameterStart], arguments[piece.parameter], piece.parameterBytes);
  }
  return launchWithHostArguments(checks, request, bytes, {});
}

}  // namespace npusan::model
