// Kernel binaries in the runtime layer under ACL.
#include "runtime/binaries/launches.h"
#include "runtime/kernel.h"
#include "runtime/process/process.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// The program names each function by an address and a string of its choice. Under the process's lock.
struct RegisteredFunctions {
  std::map<const void*, void*> handles;
  std::map<std::string, const void*> stubs;
};

RegisteredFunctions& registeredFunctions() {
  static auto* const functions = new RegisteredFunctions;
  return *functions;
}

// Null if there is none, which the launch then refuses.
void* registeredAs(const void* stub) {
  const Process::Locked process = Process::lock();
  const auto known = registeredFunctions().handles.find(stub);
  return known != registeredFunctions().handles.end() ? known->second : functionOfStub(stub);
}

rtError_t registerBinary(Checks checks, const rtDevBinary_t* binary, void** handle) {
  if (!checks.given(binary, "the binary") || !checks.given(binary->data, "the pointer to the data"))
    return checks.error();
  return loadBinary(checks, {static_cast<const char*>(binary->data), binary->length}, "the binary", handle);
}

rtError_t launchDescribed(Checks& checks, LaunchRequest request, const rtArgsEx_t* arguments,
                          const rtTaskCfgInfo_t* config) {
  if (!checks.given(arguments, "the description of the arguments")) return checks.error();
  request.blockOffset = config != nullptr ? config->blockDimOffset : 0;
  request.batchMode = config != nullptr && config->schemMode == 1;
  if (arguments->isNoNeedH2DCopy != 0)
    return launchWithDeviceArguments(checks, request, arguments->args, arguments->argsSize);
  if (arguments->hostInputInfoNum > 0 && !checks.given(arguments->hostInputInfoPtr, "hostInputInfoPtr"))
    return checks.error();
  std::vector<aclrtPlaceHolderInfo> placeholders;
  if (arguments->hasTiling != 0)
    placeholders.push_back({arguments->tilingAddrOffset, arguments->tilingDataOffset});
  for (const rtHostInputInfo_t& input : std::span(arguments->hostInputInfoPtr, arguments->hostInputInfoNum))
    placeholders.push_back({input.addrOffset, input.dataOffset});
  return launchWithHostArguments(
      checks, request, {static_cast<const u8*>(arguments->args), arguments->argsSize}, placeholders);
}

rtError_t launchByKey(Checks checks, void* binary, u64 tilingKey, LaunchRequest request,
                      const rtArgsEx_t* arguments, const rtTaskCfgInfo_t* config) {
  void* function = nullptr;
  if (findFunctionByKey(checks, binary, tilingKey, &function) != ACL_SUCCESS) return checks.error();
  request.function = function;
  return launchDescribed(checks, request, arguments, config);
}

}  // namespace

rtError_t rtDevBinaryRegister(const rtDevBinary_t* binary, void** handle) {
  return registerBinary(Checks(__func__), binary, handle);
}

rtError_t rtRegisterAllKernel(const rtDevBinary_t* binary, void** handle) {
  return registerBinary(Checks(__func__), binary, handle);
}

rtError_t rtBinaryLoadWithoutTilingKey(const void* data, uint64_t length, void** handle) {
  const rtDevBinary_t binary{RT_DEV_BINARY_MAGIC_ELF, 0, data, length};
  return registerBinary(Checks(__func__), &binary, handle);
}

rtError_t rtDevBinaryUnRegister(void* handle) {
  Checks checks(__func__);
  return unloadBinary(checks, handle);
}

rtError_t rtFunctionRegister(void* binary, const void* stub, const char* stubName, const void* kernelName,
                             uint32_t /*mode*/) {
  Checks checks(__func__);
  void* function = nullptr;
  if (!checks.given(stub, "the stub") || !checks.given(stubName, "the stub's name") ||
      findFunction(checks, binary, kernelName != nullptr ? static_cast<const char*>(kernelName) : stubName,
                   &function) != ACL_SUCCESS)
    return checks.error();
  const Process::Locked process = Process::lock();
  registeredFunctions().handles[stub] = function;
  registeredFunctions().stubs[stubName] = stub;
  return RT_ERROR_NONE;
}

// Programs call it to learn whether they have registered a function yet, so a miss is no fault.
rtError_t rtGetFunctionByName(const char* stubName, void** stub) {
  Checks checks(__func__);
  if (!checks.given(stubName, "the stub's name")) return checks.error();
  const Process::Locked process = Process::lock();
  const auto known = registeredFunctions().stubs.find(stubName);
  if (known == registeredFunctions().stubs.end()) return ACL_ERROR_RT_KERNEL_LOOKUP;
  return checks.give(stub, const_cast<void*>(known->second));
}

rtError_t rtKernelLaunch(const void* stub, uint32_t blocks, void* arguments, uint32_t size,
                         rtSmDesc_t* /*l2*/, rtStream_t stream) {
  Checks checks(__func__);
  return launchWithHostArguments(checks, {registeredAs(stub), blocks, stream},
                                 {static_cast<const u8*>(arguments), size}, {});
}

rtError_t rtKernelLaunchWithFlag(const void* stub, uint32_t blocks, rtArgsEx_t* arguments, rtSmDesc_t* /*l2*/,
                                 rtStream_t stream, uint32_t /*flags*/) {
  Checks checks(__func__);
  return launchDescribed(checks, {registeredAs(stub), blocks, stream}, arguments, nullptr);
}

rtError_t rtKernelLaunchWithFlagV2(const void* stub, uint32_t blocks, rtArgsEx_t* arguments,
                                   rtSmDesc_t* /*l2*/, rtStream_t stream, uint32_t /*flags*/,
                                   const rtTaskCfgInfo_t* config) {
  Checks checks(__func__);
  return launchDescribed(checks, {registeredAs(stub), blocks, stream}, arguments, config);
}

rtError_t rtKernelLaunchWithHandle(void* binary, uint64_t tilingKey, uint32_t blocks, rtArgsEx_t* arguments,
                                   rtSmDesc_t* /*l2*/, rtStream_t stream, const void* /*description*/) {
  return launchByKey(Checks(__func__), binary, tilingKey, {nullptr, blocks, stream}, arguments, nullptr);
}

rtError_t rtKernelLaunchWithHandleV2(void* binary, uint64_t tilingKey, uint32_t blocks, rtArgsEx_t* arguments,
                                     rtSmDesc_t* /*l2*/, rtStream_t stream, const rtTaskCfgInfo_t* config) {
  return launchByKey(Checks(__func__), binary, tilingKey, {nullptr, blocks, stream}, arguments, config);
}
