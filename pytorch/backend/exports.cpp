// What the Python package calls through ctypes. Each takes and returns integers, and leaves a failure's text
// for npusanTorchFailure.
#include "devices.h"
#include "hooks.h"
#include "memory.h"

namespace npusan::pytorch {
namespace {

thread_local std::string failure;

template <class Action>
int64_t guarded(Action action) noexcept {
  failure.clear();
  try {
    return action();
  } catch (const c10::Error& error) {
    failure = error.what_without_backtrace();
  } catch (const std::exception& error) {
    failure = error.what();
  }
  return 0;
}

c10::Device existingDevice(int64_t index) {
  TORCH_CHECK(index >= 0 && index < backend().deviceCount(), "there is no device npu:", index,
              "; `npusan run --devices` has given ", int{backend().deviceCount()});
  return deviceAt(static_cast<c10::DeviceIndex>(index));
}

c10::Stream streamWithId(int64_t device, int64_t id) {
  return c10::Stream(c10::Stream::UNSAFE, existingDevice(device), id);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

const char* npusanTorchFailure() { return failure.c_str(); }

int64_t npusanTorchIsInitialised() {
  return guarded([] { return isInitialised() && !isInBadFork(); });
}
int64_t npusanTorchIsInBadFork() { return guarded(isInBadFork); }
int64_t npusanTorchFinalise() {
  return guarded([] { return finalise(), 0; });
}
int64_t npusanTorchSocVersion() {
  return guarded([] { return backend().socVersion(); });
}

int64_t npusanTorchDeviceCount() {
  return guarded([] { return backend().deviceCount(); });
}
int64_t npusanTorchCurrentDevice() {
  return guarded([] { return backend().getDevice().index(); });
}
int64_t npusanTorchSetDevice(int64_t device) {
  return guarded([=] { return backend().setDevice(existingDevice(device)), backend().activate(), 0; });
}
int64_t npusanTorchSynchronise(int64_t device) {
  return guarded([=] {
    const OnDevice scope(existingDevice(device));
    return checkAcl(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice"), 0;
  });
}

int64_t npusanTorchCurrentStream(int64_t device) {
  return guarded([=] { return backend().getStream(existingDevice(device)).id(); });
}
int64_t npusanTorchSetStream(int64_t device, int64_t id) {
  return guarded([=] { return backend().exchangeStream(streamWithId(device, id)).id(); });
}
int64_t npusanTorchHandleOfStream(int64_t device, int64_t id) {
  return guarded([=] { return reinterpret_cast<int64_t>(backend().handleOf(streamWithId(device, id))); });
}
int64_t npusanTorchStreamOfHandle(int64_t device, int64_t handle) {
  return guarded([=] {
    return backend().streamOf(reinterpret_cast<aclrtStream>(handle), existingDevice(device).index()).id();
  });
}

int64_t npusanTorchBytesInUse(int64_t device) {
  return guarded([=] { return memoryUseOf(existingDevice(device).index()).now; });
}
int64_t npusanTorchPeakBytes(int64_t device) {
  return guarded([=] { return memoryUseOf(existingDevice(device).index()).peak; });
}
int64_t npusanTorchResetPeak(int64_t device) {
  return guarded([=] { return resetPeakOf(existingDevice(device).index()), 0; });
}

// Takes the `_cdata` of a torch.Generator.
int64_t npusanTorchSetGenerator(int64_t address) {
  return guarded([=] {
    auto* generator = reinterpret_cast<c10::GeneratorImpl*>(address);
    return setDefaultGenerator(
               at::Generator(c10::intrusive_ptr<c10::GeneratorImpl>::reclaim_copy(generator))),
           0;
  });
}
}
#pragma GCC visibility pop

}  // namespace npusan::pytorch
