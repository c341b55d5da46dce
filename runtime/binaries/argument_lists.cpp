// ACL's calls that put a kernel's arguments together one by one.
#include <cstring>

#include "runtime/acl/call.h"
#include "runtime/binaries/launches.h"

using namespace npusan;
using namespace npusan::model;

namespace {

constexpr u64 kListAlignment = 8;
constexpr u64 kListCapacity = 64 << 10;

// The handle of a parameter is its address.
struct ArgumentList {
  struct Parameter {
    u32 start;
    u32 size;
    std::optional<u32> dataStart;
    bool placeholder;
  };

  // Null if it does not fit.
  Parameter* append(Checks& checks, u64 bytes, bool placeholder);
  std::optional<u32> take(Checks& checks, u64 start, u64 bytes);
  Parameter* find(Checks& checks, const void* handle);

  std::vector<ArgumentPiece> pieces;
  std::vector<u8> own;
  std::span<u8> room;
  u64 used = 0;
  std::deque<Parameter> parameters;
  bool finished = false;
};

// Under the process's lock.
std::map<const void*, ArgumentList>& argumentLists() {
  static auto* const lists = new std::map<const void*, ArgumentList>;
  return *lists;
}

ArgumentList* listOf(Checks& checks, const void* handle) {
  const auto list = argumentLists().find(handle);
  if (list != argumentLists().end()) return &list->second;
  checks.refuse(ACL_ERROR_RT_PARAM_INVALID, "the list of arguments has not been initialised");
  return nullptr;
}

std::optional<u32> ArgumentList::take(Checks& checks, u64 start, u64 bytes) {
  if (!checks.require(start <= room.size() && bytes <= room.size() - start, ACL_ERROR_RT_PARAM_INVALID,
                      "{} more bytes do not fit the list's {}", bytes, room.size()))
    return std::nullopt;
  used = start + bytes;
  return start;
}

ArgumentList::Parameter* ArgumentList::append(Checks& checks, u64 bytes, bool placeholder) {
  if (!checks.require(!finished, ACL_ERROR_RT_PARAM_INVALID, "the list has been finalised")) return nullptr;
  const auto piece = std::ranges::find(pieces, parameters.size(), &ArgumentPiece::parameter);
  const bool matches =
      piece != pieces.end() && piece->parameterBytes == bytes && piece->parameterStart >= used;
  const std::optional<u32> start =
      take(checks, matches ? piece->parameterStart : roundUp(used, kListAlignment), bytes);
  return start ? &parameters.emplace_back(*start, bytes, std::nullopt, placeholder) : nullptr;
}

ArgumentList::Parameter* ArgumentList::find(Checks& checks, const void* handle) {
  for (Parameter& parameter : parameters) {
    if (&parameter == handle) return &parameter;
  }
  checks.refuse(ACL_ERROR_RT_PARAM_INVALID, "the parameter is not in this list");
  return nullptr;
}

}  // namespace

// As in the vendor's runtime, each thread has one list of this kind, which starts again at each call.
aclError aclrtKernelArgsInit(aclrtFuncHandle handle, aclrtArgsHandle* arguments) {
  static thread_local char ofThisThread = 0;
  Call call(__func__);
  const std::optional<KernelFunction> function = functionOf(call, handle);
  if (!function) return call.error();
  ArgumentList& list =
      argumentLists()[&ofThisThread] = {function->listed.pieces, std::vector<u8>(kListCapacity)};
  list.room = list.own;
  return call.give<void*>(arguments, &ofThisThread);
}

aclError aclrtKernelArgsGetHandleMemSize(aclrtFuncHandle handle, size_t* size) {
  Call call(__func__);
  return functionOf(call, handle) ? call.give<size_t>(size, kListAlignment) : call.error();
}

aclError aclrtKernelArgsGetMemSize(aclrtFuncHandle handle, size_t usersSize, size_t* size) {
  Call call(__func__);
  return functionOf(call, handle) ? call.give<size_t>(size, roundUp(usersSize, kListAlignment))
                                  : call.error();
}

aclError aclrtKernelArgsInitByUserMem(aclrtFuncHandle handle, aclrtArgsHandle arguments, void* memory,
                                      size_t size) {
  Call call(__func__);
  const std::optional<KernelFunction> function = functionOf(call, handle);
  if (function && call.given(arguments, "the memory for the handle") &&
      call.given(memory, "the memory for the list"))
    argumentLists()[arguments] = {function->listed.pieces, {}, {static_cast<u8*>(memory), size}};
  return call.error();
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t size,
                               aclrtParamHandle* handle) {
  Call call(__func__);
  ArgumentList* list = listOf(call, arguments);
  if (list == nullptr || !call.given(value, "the pointer to the value")) return call.error();
  ArgumentList::Parameter* parameter = list->append(call, size, false);
  if (parameter == nullptr) return call.error();
  std::memcpy(list->room.data() + parameter->start, value, size);
  return call.give<void*>(handle, parameter);
}

aclError aclrtKernelArgsAppendPlaceHolder(aclrtArgsHandle arguments, aclrtParamHandle* handle) {
  Call call(__func__);
  ArgumentList* list = listOf(call, arguments);
  ArgumentList::Parameter* parameter = list != nullptr ? list->append(call, sizeof(u64), true) : nullptr;
  return parameter != nullptr ? call.give<void*>(handle, parameter) : call.error();
}

aclError aclrtKernelArgsGetPlaceHolderBuffer(aclrtArgsHandle arguments, aclrtParamHandle handle, size_t size,
                                             void** buffer) {
  Call call(__func__);
  ArgumentList* list = listOf(call, arguments);
  ArgumentList::Parameter* parameter = list != nullptr ? list->find(call, handle) : nullptr;
  if (parameter == nullptr ||
      !call.require(parameter->placeholder, ACL_ERROR_RT_PARAM_INVALID, "the parameter is no placeholder"))
    return call.error();
  parameter->dataStart = list->take(call, roundUp(list->used, kListAlignment), size);
  return parameter->dataStart ? call.give<void*>(buffer, list->room.data() + *parameter->dataStart)
                              : call.error();
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle arguments, aclrtParamHandle handle, void* value,
                                   size_t size) {
  Call call(__func__);
  ArgumentList* list = listOf(call, arguments);
  const ArgumentList::Parameter* parameter = list != nullptr ? list->find(call, handle) : nullptr;
  if (parameter != nullptr && call.given(value, "the pointer to the value") &&
      call.require(!parameter->placeholder, ACL_ERROR_RT_PARAM_INVALID, "the parameter is a placeholder") &&
      call.require(size == parameter->size, ACL_ERROR_RT_PARAM_INVALID, "the parameter has {} bytes, not {}",
                   parameter->size, size))
    std::memcpy(list->room.data() + parameter->start, value, size);
  return call.error();
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments) {
  Call call(__func__);
  if (ArgumentList* list = listOf(call, arguments)) list->finished = true;
  return call.error();
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* config, aclrtArgsHandle arguments,
                                     void* /*reserved*/) {
  Checks checks(__func__);
  std::span<const u8> bytes;
  std::vector<aclrtPlaceHolderInfo> placeholders;
  {
    const Process::Locked process = Process::lock();
    const ArgumentList* list = listOf(checks, arguments);
    if (list == nullptr || !checks.require(list->finished, ACL_ERROR_RT_PARAM_INVALID,
                                           "aclrtKernelArgsFinalize has not been called for its arguments"))
      return checks.error();
    bytes = list->room.first(list->used);
    for (const ArgumentList::Parameter& parameter : list->parameters) {
      if (parameter.dataStart) placeholders.push_back({parameter.start, *parameter.dataStart});
    }
  }
  return launchWithHostArguments(checks, configured({function, blocks, stream}, config), bytes, placeholders);
}
