#include "runtime/process/device.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>

#include "emulator/memory/gm_checksums.h"
#include "runtime/process/crash_guard.h"

namespace npusan::model {
namespace {

constexpr u64 kDefaultRingBytes = u64{64} << 10U;

u64 ringBytes() {
  return static_cast<u64>(
      std::clamp<double>(settingOr(environment::kRingSize, kDefaultRingBytes), kMinRingBytes, kMaxRingBytes));
}

// After the program's own destructors, which may still free memory.
[[gnu::destructor]] void atExit() { Device::exit(); }

}  // namespace

Device::Device()
    : rings_(ringBytes(), setting(environment::kOnFull) == "drop" ? OnFull::Drop : OnFull::Wait,
             [this](const CoreRecords& records) { channel_.post(records); }),
      chosenSoc_(findSoc(setting(environment::kSoc))),
      soc_(chosenSoc_.value_or(defaultSoc(Chip::Ascend910B))) {
  pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                 [] { instance().forgetParent(); });
}

void Device::forgetParent() {
  // Its owner is the parent's thread, so unlocking it fails, and only tells TSan that it is free.
  mutex_.unlock();
  new (&mutex_) std::recursive_mutex;
  channel_.forgetParent();
  recording_.forgetParent();
  streams_.forgetParent();
  threads_.forgetParent();
  announcedImages_.clear();
}

Device& Device::instance() {
  static Device& device = *new Device;  // never destroyed: the program's destructors use it
  return device;
}

void Device::launch(const Kernel& kernel, const void* arguments, u32 blocks, const Origin& origin) {
  const Stream& stream = *origin.stream;
  const auto refuse = [&](const std::string& cause) {
    fail(cause);
    setError(stream.device, ACL_ERROR_RT_AICORE_EXCEPTION);
  };
  soc_ = chosenSoc_.value_or(defaultSoc(kernel.chip));
  if (soc_.chip != kernel.chip) {
    refuse(fmt::format("{} was compiled for {}, and cannot run on an {}", kernel.name,
                       architectureOf(kernel.chip), soc_.name));
    return;
  }
  const LaunchShape shape{blocks, kernel.cubesPerBlock, kernel.vectorsPerBlock};
  if (!shape.valid()) {
    refuse(fmt::format(
        "{} was launched on {} blocks of {} cube and {} vector cores, and did not run: the limits are 1 to "
        "{} blocks of at most 1 and 2",
        kernel.name, blocks, shape.cubesPerBlock, shape.vectorsPerBlock, LaunchShape::kMaxBlocks));
    return;
  }
  const auto run = [&](CoreKind kind) {
    (kind == CoreKind::Cube ? kernel.cubeEntry : kernel.vectorEntry)(arguments);
  };
  GmChecksums checksums(machine_.gm);
  LaunchPlan plan{soc_, shape, run, announceImage(kernel), kernel.autoSync};
  if (wantsChecksums()) plan.checksums = &checksums;
  recording_.post(Level::op, LaunchBegin{kernel.name, soc_, shape, stream.id, kernel.instrumented,
                                         kernel.autoSync, origin.stack, stream.device});
  channel_.flush();
  const Recording::WriteWatch watch(recording_, Level::instruction);
  const CrashGuard guard([this] { rescueRecords(); });
  const Outcome outcome =
      Launch(plan, machine_, kernel.instrumented && recording_.wants(Level::instruction) ? &rings_ : nullptr)
          .run();
  if (recording_.wants(Level::op)) channel_.send(LaunchEnd{outcome != Outcome::Finished});
  if (plan.checksums != nullptr) channel_.send(checksums.finish(stream.id));
  if (outcome == Outcome::Finished) return;
  setError(stream.device,
           outcome == Outcome::Trapped ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_RT_AICORE_TIMEOUT);
  const char* what = outcome == Outcome::Trapped ? "called trap()" : "deadlocked";
  if (!kernel.instrumented) {
    fmt::print(stderr, "npusan: {} {}; compile it with --sanitizer to see where\n", kernel.name, what);
  } else if (!recording_.wants(Level::instruction)) {
    fail(fmt::format("{} {} while its instructions were not being recorded", kernel.name, what));
  }
}

PointerRange Device::announceImage(const Kernel& kernel) {
  dl_find_object object{};
  _dl_find_object(const_cast<Kernel*>(&kernel), &object);
  const auto begin = std::bit_cast<u64>(object.dlfo_map_start);
  const PointerRange image{begin, std::bit_cast<u64>(object.dlfo_map_end) - begin};
  if (announcedImages_.insert(begin).second)
    recording_.keep(Allocate{image.begin, image.size, AllocationKind::Image, {}});
  return image;
}

void Device::fail(const std::string& cause) {
  if (channel_.connected()) {
    channel_.send(DeviceFailure{cause});
  } else {
    fmt::print(stderr, "npusan: {}\n", cause);
  }
}

void Device::reportStuck(const Origin& origin, Stuck stuck) {
  stuck.call = origin.call;
  stuck.stack = origin.stack;
  if (origin.stream != nullptr) {
    stuck.stream = origin.stream->id;
    setError(origin.stream->device, ACL_ERROR_RT_WAIT_TIMEOUT);
  }
  if (!channel_.connected())
    fmt::print(stderr, "npusan: {} would wait for ever, and is given up\n", origin.call);
  recording_.postAlways(stuck);
  channel_.flush();
}

// Only the core that was running has records in its ring.
void Device::rescueRecords() {
  if (current.rings != nullptr) current.rings->drain(current.seat, false);
  channel_.flush();
}

void Device::exit() {
  Locked device = lock();
  // Unless it is a kernel that has called exit().
  if (current.running == nullptr) {
    device->streams_.finishAtExit(device.lock());
    device->recording_.replayCache();
  }
  device->rescueRecords();
  device->channel_.close();
}

}  // namespace npusan::model
