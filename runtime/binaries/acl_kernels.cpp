// ACL's calls that load kernel binaries, and launch their functions.
#include "runtime/acl/call.h"
#include "runtime/acl/handles.h"
#include "runtime/binaries/compiler.h"
#include "runtime/binaries/launches.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// The program keeps the bytes until it has loaded them.
struct UnloadedBinary {
  std::string_view bytes;
};

// A block's cube cores in the upper 16 bits, and its vector cores in the lower.
int64_t ratioOf(const Kernel& kernel) {
  return int64_t{kernel.cubesPerBlock} << 16U | kernel.vectorsPerBlock;
}

aclrtKernelType typeOf(const Kernel& kernel) {
  if (infoOf(kernel.chip).unifiedCores) return ACL_KERNEL_TYPE_AICORE;
  if (kernel.cubesPerBlock == 0) return ACL_KERNEL_TYPE_VECTOR;
  return kernel.vectorsPerBlock == 0 ? ACL_KERNEL_TYPE_CUBE : ACL_KERNEL_TYPE_MIX;
}

}  // namespace

aclrtBinary aclrtCreateBinary(const void* data, size_t length) {
  Call call(__func__);
  if (!call.given(data, "the pointer to the data")) return nullptr;
  return Handles<UnloadedBinary>::add({{static_cast<const char*>(data), length}});
}

aclError aclrtDestroyBinary(aclrtBinary binary) {
  Call call(__func__);
  call.require(Handles<UnloadedBinary>::remove(binary), ACL_ERROR_INVALID_PARAM, "the binary does not exist");
  return call.error();
}

aclError aclrtBinaryLoad(aclrtBinary binary, aclrtBinHandle* handle) {
  std::string_view bytes;
  {
    Call call(__func__);
    const UnloadedBinary* known = Handles<UnloadedBinary>::find(binary);
    if (known == nullptr) return call.refuse(ACL_ERROR_INVALID_PARAM, "the binary does not exist");
    bytes = known->bytes;
  }
  Checks checks(__func__);
  return loadBinary(checks, bytes, "the binary", handle);
}

aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* handle) {
  Checks checks(__func__);
  if (!checks.given(path, "the path")) return checks.error();
  const std::optional<std::string> bytes = contentsOf(path);
  if (!bytes) return checks.refuse(ACL_ERROR_RT_PARAM_INVALID, fmt::format("{} cannot be read", path));
  return loadBinary(checks, *bytes, path, handle);
}

aclError aclrtBinaryLoadFromData(const void* data, size_t length, const aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* handle) {
  Checks checks(__func__);
  if (!checks.given(data, "the pointer to the data")) return checks.error();
  return loadBinary(checks, {static_cast<const char*>(data), length}, "the binary", handle);
}

aclError aclrtBinaryUnLoad(aclrtBinHandle handle) {
  Checks checks(__func__);
  return unloadBinary(checks, handle);
}

aclError aclrtBinaryGetFunction(aclrtBinHandle handle, const char* name, aclrtFuncHandle* function) {
  Checks checks(__func__);
  return findFunction(checks, handle, name, function);
}

aclError aclrtBinaryGetFunctionByEntry(aclrtBinHandle handle, uint64_t tilingKey, aclrtFuncHandle* function) {
  Checks checks(__func__);
  return findFunctionByKey(checks, handle, tilingKey, function);
}

aclError aclrtGetFuncBySymbol(const void* kernel, aclrtFuncHandle* function) {
  Checks checks(__func__);
  void* handle = functionOfStub(kernel);
  if (handle == nullptr)
    return checks.refuse(ACL_ERROR_RT_KERNEL_LOOKUP, "the address is not that of a kernel");
  return checks.give(function, handle);
}

aclError aclrtFunctionGetBinary(aclrtFuncHandle handle, aclrtBinHandle* binary) {
  Checks checks(__func__);
  const std::optional<KernelFunction> function = functionOf(checks, handle);
  return function ? checks.give(binary, function->binary) : checks.error();
}

aclError aclrtGetFunctionName(aclrtFuncHandle handle, uint32_t length, char* name) {
  Checks checks(__func__);
  const std::optional<KernelFunction> function = functionOf(checks, handle);
  if (!function || !checks.given(name, "the buffer for the name")) return checks.error();
  const std::string& symbol = function->listed.symbol;
  if (checks.require(symbol.size() < length, ACL_ERROR_RT_PARAM_INVALID, "the name needs {} bytes",
                     symbol.size() + 1))
    std::copy_n(symbol.c_str(), symbol.size() + 1, name);
  return checks.error();
}

aclError aclrtGetFunctionAttribute(aclrtFuncHandle handle, aclrtFuncAttribute attribute, int64_t* value) {
  Checks checks(__func__);
  const std::optional<KernelFunction> function = functionOf(checks, handle);
  if (!function) return checks.error();
  switch (attribute) {
    case ACL_FUNC_ATTR_KERNEL_TYPE: return checks.give<int64_t>(value, typeOf(function->listed.kernel));
    case ACL_FUNC_ATTR_KERNEL_RATIO: return checks.give(value, ratioOf(function->listed.kernel));
  }
  return checks.refuse(ACL_ERROR_RT_PARAM_INVALID, "there is no such attribute");
}

aclError aclrtLaunchKernel(aclrtFuncHandle function, uint32_t blocks, const void* arguments, size_t size,
                           aclrtStream stream) {
  Checks checks(__func__);
  return launchWithDeviceArguments(checks, {function, blocks, stream}, arguments, size);
}

aclError aclrtLaunchKernelV2(aclrtFuncHandle function, uint32_t blocks, const void* arguments, size_t size,
                             aclrtLaunchKernelCfg* config, aclrtStream stream) {
  Checks checks(__func__);
  return launchWithDeviceArguments(checks, configured({function, blocks, stream}, config), arguments, size);
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* config, void* arguments, size_t size,
                                       aclrtPlaceHolderInfo* placeholders, size_t count) {
  Checks checks(__func__);
  return launchWithHostArguments(checks, configured({function, blocks, stream}, config),
                                 {static_cast<const u8*>(arguments), size}, {placeholders, count});
}

aclError aclrtLaunchKernelWithArgsArray(void* functionOrKernel, uint32_t blocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* config, void** arguments) {
  Checks checks(__func__);
  const void* ofKernel = functionOfStub(functionOrKernel);
  return launchWithArgumentArray(
      checks, configured({ofKernel != nullptr ? ofKernel : functionOrKernel, blocks, stream}, config),
      arguments);
}
