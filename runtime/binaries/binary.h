// Kernel binaries. `bisheng --cce-aicore-only` writes an object for the host's processor, which becomes a
// shared library when it is loaded.
#pragma once

#include "runtime/acl/checks.h"
#include "runtime/process/libraries.h"

namespace npusan::model {

// aclrtcGetLoweredName gives the name of a variable that points to the kernel.
constexpr std::string_view kLoweredNamePrefix = "npusan_lowered_";

// What the handle of a function stands for.
struct KernelFunction {
  ListedKernel listed;
  std::shared_ptr<Library> library;
  void* binary;  // null for a kernel that is linked into the program
};

// `origin` names the bytes in messages. The caller must not hold the process's lock, here or in unloading.
aclError loadBinary(Checks& checks, std::string_view bytes, std::string_view origin, void** handle);
aclError unloadBinary(Checks& checks, void* handle);

// These give the handle of a function.
aclError findFunction(Checks& checks, void* binary, const char* name, void** function);
aclError findFunctionByKey(Checks& checks, void* binary, u64 tilingKey, void** function);
// Null unless this is what the host calls to launch a kernel.
void* functionOfStub(const void* stub);

// Refuses a stale or wild handle.
std::optional<KernelFunction> functionOf(Checks& checks, const void* handle);

}  // namespace npusan::model
