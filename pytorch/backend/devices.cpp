#include "devices.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include "memory.h"
#include "npusan_framework.h"

namespace npusan::pytorch {
namespace {

// The vendor's pool hands out its streams in turn, so a later one is an earlier one again.
constexpr size_t kPooledStreams = 32;

struct DeviceStreams {
  aclrtStream byDefault = nullptr;
  std::array<aclrtStream, kPooledStreams> pool{};
  size_t handedOut = 0;
};

std::mutex streamsMutex;
auto& streamsByDevice = *new std::map<c10::DeviceIndex, DeviceStreams>;  // outlives static tensors
std::atomic<bool> initialised = false;
std::atomic<bool> inBadFork = false;
std::atomic<bool> finalised = false;

thread_local c10::DeviceIndex currentDevice = 0;
// ACL is told only once the thread uses a device, so that a program which stays on the CPU records nothing.
thread_local c10::DeviceIndex aclDevice = -1;
// A stream's id is its handle, or 0 for the default stream.
thread_local std::array<c10::StreamId, std::numeric_limits<c10::DeviceIndex>::max() + 1> currentStreams{};

aclrtStream createdStream(aclrtStream& slot, c10::Device device) {
  if (slot == nullptr) {
    const OnDevice scope(device);
    checkAcl(aclrtCreateStream(&slot), "aclrtCreateStream");
  }
  return slot;
}

class NpuBackend final : public Backend {
 public:
  c10::DeviceType type() const override { return kNpu; }

  c10::DeviceIndex deviceCount() const noexcept override {
    static const c10::DeviceIndex count = [] {
      uint32_t devices = 0;
      aclrtGetDeviceCount(&devices);
      return std::min<uint32_t>(devices, std::numeric_limits<c10::DeviceIndex>::max());
    }();
    return count;
  }

  c10::Device getDevice() const override { return {kNpu, currentDevice}; }
  void setDevice(c10::Device device) const override {
    TORCH_CHECK(device.index() < deviceCount(), "there is no device ", device,
                "; `npusan run --devices` has given ", int{deviceCount()});
    uncheckedSetDevice(device);
  }
  void uncheckedSetDevice(c10::Device device) const noexcept override {
    if (device.has_index()) currentDevice = device.index();
    if (aclDevice >= 0 && aclDevice != currentDevice && !inBadFork) aclrtSetDevice(aclDevice = currentDevice);
  }
  c10::Device exchangeDevice(c10::Device device) const override {
    const c10::Device before = getDevice();
    setDevice(device);
    return before;
  }

  void activate() const override {
    TORCH_CHECK(
        !inBadFork,
        "Cannot re-initialize NPU in forked subprocess. To use NPU with multiprocessing, use the 'spawn' "
        "start method");
    if (aclDevice >= 0) return;
    if (!initialised.exchange(true)) pthread_atfork(nullptr, nullptr, [] { inBadFork = true; });
    checkAcl(aclrtSetDevice(aclDevice = currentDevice), "aclrtSetDevice");
  }

  int socVersion() const override {
    static const std::map<std::string_view, int> kVersions = {
        {"310P1", 200},    {"310P2", 201},    {"310P3", 202},    {"310P4", 203},    {"310P5", 204},
        {"310P7", 205},    {"910B1", 220},    {"910B2", 221},    {"910B2C", 222},   {"910B3", 223},
        {"910B4", 224},    {"910B4-1", 225},  {"910_9391", 250}, {"910_9392", 251}, {"910_9381", 252},
        {"910_9382", 253}, {"910_9372", 254}, {"910_9362", 255}, {"910_9363", 256}, {"950", 260}};
    std::string_view product = std::string_view(aclrtGetSocName()).substr(std::strlen("Ascend"));
    if (product.starts_with("950")) product = "950";
    return kVersions.contains(product) ? kVersions.at(product) : -1;
  }

  c10::Stream getStream(c10::Device device) const noexcept override {
    device = deviceAt(device.index());
    return c10::Stream(c10::Stream::UNSAFE, device, currentStreams[device.index()]);
  }
  c10::Stream exchangeStream(c10::Stream stream) const noexcept override {
    const c10::Stream before = getStream(stream.device());
    currentStreams[before.device_index()] = stream.id();
    return before;
  }
  c10::Stream getDefaultStream(c10::Device device) const override {
    return c10::Stream(c10::Stream::DEFAULT, deviceAt(device.index()));
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*urgent*/) const override {
    return getNewStream(device, 0);
  }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    activate();
    device = deviceAt(device.index());
    const std::lock_guard lock(streamsMutex);
    DeviceStreams& streams = streamsByDevice[device.index()];
    aclrtStream handle = createdStream(streams.pool[streams.handedOut++ % kPooledStreams], device);
    return c10::Stream(c10::Stream::UNSAFE, device, reinterpret_cast<c10::StreamId>(handle));
  }

  aclrtStream handleOf(c10::Stream stream) const override {
    activate();
    if (stream.id() != 0) return reinterpret_cast<aclrtStream>(stream.id());
    const c10::Device device = deviceAt(stream.device_index());
    const std::lock_guard lock(streamsMutex);
    return createdStream(streamsByDevice[device.index()].byDefault, device);
  }
  c10::Stream streamOf(aclrtStream handle, c10::DeviceIndex index) const override {
    const c10::Stream byDefault = getDefaultStream({kNpu, index});
    if (handle == handleOf(byDefault)) return byDefault;
    return c10::Stream(c10::Stream::UNSAFE, byDefault.device(), reinterpret_cast<c10::StreamId>(handle));
  }

  bool queryStream(const c10::Stream& stream) const override {
    aclrtStreamStatus status{};
    checkAcl(aclrtStreamQuery(handleOf(stream), &status), "aclrtStreamQuery");
    return status == ACL_STREAM_STATUS_COMPLETE;
  }
  void synchronizeStream(const c10::Stream& stream) const override {
    checkAcl(aclrtSynchronizeStream(handleOf(stream)), "aclrtSynchronizeStream");
  }

  // Older versions of PyTorch do not have these two.
  void synchronizeDevice(const c10::DeviceIndex index) const {
    const OnDevice scope(deviceAt(index));
    checkAcl(aclrtSynchronizeDevice(), "aclrtSynchronizeDevice");
  }
  void* getStreamNativeHandle(const c10::Stream stream) const { return handleOf(stream); }

  void record(void** event, const c10::Stream& stream, const c10::DeviceIndex /*index*/,
              const c10::EventFlag /*flag*/) const override {
    const OnDevice scope(stream.device());
    if (*event == nullptr)
      checkAcl(aclrtCreateEventExWithFlag(event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE),
               "aclrtCreateEventExWithFlag");
    checkAcl(aclrtRecordEvent(*event, handleOf(stream)), "aclrtRecordEvent");
  }
  void block(void* event, const c10::Stream& stream) const override {
    const OnDevice scope(stream.device());
    if (event != nullptr) checkAcl(aclrtStreamWaitEvent(handleOf(stream), event), "aclrtStreamWaitEvent");
  }
  bool queryEvent(void* event) const override {
    aclrtEventRecordedStatus status = ACL_EVENT_RECORDED_STATUS_COMPLETE;
    if (event != nullptr) checkAcl(aclrtQueryEventStatus(event, &status), "aclrtQueryEventStatus");
    return status == ACL_EVENT_RECORDED_STATUS_COMPLETE;
  }
  void synchronizeEvent(void* event) const override {
    if (event != nullptr) checkAcl(aclrtSynchronizeEvent(event), "aclrtSynchronizeEvent");
  }
  // The vendor's waits for both events too.
  double elapsedTime(void* start, void* end, const c10::DeviceIndex /*index*/) const override {
    for (void* event : {start, end}) synchronizeEvent(event);
    float milliseconds = 0;
    checkAcl(aclrtEventElapsedTime(&milliseconds, start, end), "aclrtEventElapsedTime");
    return milliseconds;
  }
  void destroyEvent(void* event, const c10::DeviceIndex /*index*/) const noexcept override {
    if (event != nullptr && !inBadFork) aclrtDestroyEvent(event);
  }

  void recordDataPtrOnStream(const c10::DataPtr& data, const c10::Stream& stream) const override {
    npusanRecordTensorStream(data.get(), handleOf(stream));
  }
  at::TensorBase emptyWithFormat(c10::IntArrayRef sizes, const c10::TensorOptions& options,
                                 int64_t format) const override {
    return emptyInFormat(sizes, options, format);
  }
};

const c10::impl::DeviceGuardImplRegistrar kGuardRegistrar(kNpu, new NpuBackend);

}  // namespace

bool isInitialised() { return initialised; }
bool isInBadFork() { return inBadFork; }
bool isFinalised() { return finalised; }

void finalise() {
  if (!initialised || inBadFork) return;
  finalised = true;
  aclFinalize();
}

OnDevice::OnDevice(c10::Device device) : before_(backend().getDevice()) {
  backend().activate();
  backend().setDevice(device);
}

OnDevice::~OnDevice() { backend().uncheckedSetDevice(before_); }

aclrtStream currentStreamOf(c10::Device device) { return backend().handleOf(backend().getStream(device)); }

}  // namespace npusan::pytorch
