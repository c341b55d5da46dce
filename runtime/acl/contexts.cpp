#include "runtime/acl/contexts.h"

#include <fstream>
#include <nlohmann/json.hpp>

#include "recorder/chip/platform_figures.h"
#include "runtime/acl/call.h"
#include "runtime/acl/graphs.h"
#include "runtime/acl/memory.h"

using namespace npusan;
using namespace npusan::model;

namespace {

thread_local constinit AclContext* chosenContext = nullptr;

struct Initialisation {
  u64 calls = 0;  // of aclInit since the last aclFinalize
  bool finalised = false;
  std::optional<u32> defaultDevice;
};
constinit Initialisation initialisation;

struct DeviceEntry {
  AclContext* defaultContext;
  u32 users = 0;  // calls of aclrtSetDevice with no reset yet
  u32 streams = 0;
};

AclContext& newContext(u32 device) {
  aclrtContext handle = Handles<AclContext>::add({device});
  AclContext& context = *Handles<AclContext>::find(handle);
  context.handle = handle;
  return context;
}

DeviceEntry& entryOf(u32 device) {
  static auto& devices = *new std::map<u32, DeviceEntry>;  // outlives the program's destructors
  if (!devices.contains(device)) devices[device] = {&newContext(device)};
  return devices[device];
}

// Its default stream counts from the start.
void enterContext(AclContext& context) {
  if (!std::exchange(context.live, true)) ++entryOf(context.device).streams;
  chosenContext = &context;
}

void useDevice(u32 device) {
  ++entryOf(device).users;
  enterContext(*entryOf(device).defaultContext);
}

aclrtStream addStream(AclContext& context) {
  Stream& stream = Process::lock()->streams().create(context.device);
  return context.streams.emplace_back(Handles<StreamEntry>::add({&stream, &context}));
}

// Waits for its streams, the newest first, and destroys them.
void endContext(Call& call, AclContext& context) {
  context.live = false;
  --entryOf(context.device).streams;
  std::vector<Stream*> streams;
  while (!context.streams.empty()) streams.push_back(&closeStream(context.streams.back()));
  for (Stream* stream : streams) call.retire(*stream);
}

// Only the last user's reset does anything. One too many loses nothing, so it is no finding.
aclError resetDevice(const char* name, int32_t device, bool forced) {
  Call call(name);
  if (!call.isDevice(device)) return call.error();
  DeviceEntry& entry = entryOf(device);
  if (entry.users == 0) return ACL_ERROR_RT_CONTEXT_RELEASE_ERROR;
  entry.users = forced ? 0 : entry.users - 1;
  if (entry.users > 0) return ACL_SUCCESS;
  endContext(call, *entry.defaultContext);
  if (entry.streams == 0) reclaimMemory(device);  // every live context counts as one
  call->pinned().forgetFreed();
  return ACL_SUCCESS;
}

AclContext* liveContext(Checks& checks, aclrtContext handle, aclError otherwise) {
  AclContext* context = Handles<AclContext>::find(handle);
  const bool live = checks.given(handle, "the context") &&
                    checks.require(context != nullptr && context->live, otherwise,
                                   "the context has been destroyed, or never existed");
  return live ? context : nullptr;
}

// Of all the settings, only the default device and the sizes of stacks matter to the model.
bool readConfiguration(Checks& checks, const char* path) {
  std::ifstream file(path);
  if (!checks.require(file.is_open(), ACL_ERROR_INVALID_FILE, "{} cannot be read", path)) return false;
  const auto settings = nlohmann::json::parse(file, nullptr, false);
  const auto stack = "/StackSize/aicore_stack_size"_json_pointer;
  constexpr u64 kStackStep = 16 << 10;
  if (settings.contains(stack) && settings[stack].is_number_unsigned())
    Process::lock()->configuredStackBytes =
        roundUp(std::clamp<u64>(settings[stack], kDefaultChipStackBytes, kStackBytes), kStackStep);
  const auto threadStack = "/StackSize/simt_stack_size"_json_pointer;
  if (settings.contains(threadStack) && settings[threadStack].is_number_unsigned())
    Process::lock()->threadStackBytes = std::min<u64>(settings[threadStack].get<u64>(), kStackBytes);
  const auto place = "/defaultDevice/default_device"_json_pointer;
  if (!settings.contains(place) || !settings[place].is_string()) return true;
  const i64 device = std::strtol(settings[place].get_ref<const std::string&>().c_str(), nullptr, 10);
  if (checks.isDevice(device)) initialisation.defaultDevice = device;
  return initialisation.defaultDevice.has_value();
}

}  // namespace

AclContext* model::currentContext() {
  if (chosenContext != nullptr && chosenContext->live) return chosenContext;
  if (!initialisation.defaultDevice) return nullptr;
  useDevice(*initialisation.defaultDevice);
  return chosenContext;
}

void model::chooseContext(AclContext* context) { chosenContext = context; }

u32 model::currentDevice() {
  return chosenContext != nullptr ? chosenContext->device : initialisation.defaultDevice.value_or(0);
}

aclrtStream model::defaultStreamOf(AclContext& context) {
  if (context.defaultStream == nullptr) context.defaultStream = addStream(context);
  return context.defaultStream;
}

aclrtStream model::openStream(AclContext& context) {
  u32& streams = entryOf(context.device).streams;
  if (streams >= platformFiguresOf(Process::lock()->device(context.device).soc->chip).maxStreams)
    return nullptr;
  ++streams;
  return addStream(context);
}

Stream& model::closeStream(aclrtStream handle) {
  const StreamEntry& entry = *Handles<StreamEntry>::find(handle);
  Stream& stream = *entry.stream;
  AclContext& context = *entry.context;
  if (handle == context.defaultStream) {
    context.defaultStream = nullptr;
  } else {
    --entryOf(context.device).streams;
  }
  std::erase(context.streams, handle);
  Handles<StreamEntry>::remove(handle);
  leaveCapture(&stream);
  return stream;
}

// Libraries call these without knowing whether another has, so a repeat is no finding.
aclError aclInit(const char* configPath) {
  const Process::Locked lock = Process::lock();
  if (initialisation.calls > 0) return ++initialisation.calls, ACL_ERROR_REPEAT_INITIALIZE;
  Checks checks(__func__);
  if (configPath != nullptr && *configPath != '\0' && !readConfiguration(checks, configPath))
    return checks.error();
  initialisation.calls = 1;
  initialisation.finalised = false;
  return ACL_SUCCESS;
}

// A process that has got this far has told all, even if it ends with _exit.
aclError aclFinalize() {
  {
    Process::Locked process = Process::lock();
    process->streams().finishLaunches(process.lock());
    process->recording().replayCache();
  }
  const Call call(__func__);
  return std::exchange(initialisation, {.finalised = true}).finalised ? ACL_ERROR_REPEAT_FINALIZE
                                                                      : ACL_SUCCESS;
}

aclError aclFinalizeReference(uint64_t* users) {
  {
    const Process::Locked lock = Process::lock();
    if (users != nullptr) *users = std::max<u64>(initialisation.calls, 1) - 1;
    if (initialisation.calls > 1) return --initialisation.calls, ACL_SUCCESS;
  }
  return aclFinalize();
}

aclError aclrtSetDevice(int32_t device) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  if (checks.isDevice(device)) useDevice(device);
  return checks.error();
}

aclError aclrtResetDevice(int32_t device) { return resetDevice(__func__, device, false); }
aclError aclrtResetDeviceForce(int32_t device) { return resetDevice(__func__, device, true); }

// This and the next are how a library finds out whether the thread has a device, so having none is no
// finding.
aclError aclrtGetDevice(int32_t* device) {
  const Process::Locked lock = Process::lock();
  if (currentContext() == nullptr) return ACL_ERROR_RT_CONTEXT_NULL;
  return Checks(__func__).give(device, static_cast<int32_t>(currentDevice()));
}

aclError aclrtGetCurrentContext(aclrtContext* context) {
  const Process::Locked lock = Process::lock();
  if (currentContext() == nullptr) return ACL_ERROR_RT_CONTEXT_NULL;
  return Checks(__func__).give(context, currentContext()->handle);
}

aclError aclrtCreateContext(aclrtContext* context, int32_t device) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  if (!checks.hasPlaceFor(context) || !checks.isDevice(device)) return checks.error();
  enterContext(newContext(device));
  return checks.give(context, chosenContext->handle);
}

aclError aclrtDestroyContext(aclrtContext contextHandle) {
  if (contextHandle == nullptr) return kNothingToRelease;
  Call call(__func__);
  AclContext* context = liveContext(call, contextHandle, ACL_ERROR_RT_CONTEXT_NULL);
  if (context != nullptr &&
      call.require(context != entryOf(context->device).defaultContext, ACL_ERROR_RT_CONTEXT_NULL,
                   "a device's default context ends only with aclrtResetDevice"))
    endContext(call, *context);
  return call.error();
}

aclError aclrtSetCurrentContext(aclrtContext contextHandle) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  if (AclContext* context = liveContext(checks, contextHandle, ACL_ERROR_RT_PARAM_INVALID))
    chosenContext = context;
  return checks.error();
}

aclError aclrtCtxGetCurrentDefaultStream(aclrtStream* stream) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  AclContext* context = checks.context();
  return context != nullptr ? checks.give(stream, defaultStreamOf(*context)) : checks.error();
}
