#include "emulator/runtime/device.h"

#include <dlfcn.h>
#include <fmt/format.h>
#include <pthread.h>

#include "emulator/gm_checksums.h"
#include "emulator/runtime/crash_guard.h"

namespace npusan::model {
namespace {

constexpr u64 kDefaultRingBytes = u64{64} << 10U;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

u64 ringBytes() {
  const u64 chosen = std::strtoull(std::string(setting(environment::kRingSize)).c_str(), nullptr, 10);
  return chosen == 0 ? kDefaultRingBytes : std::clamp(chosen, kMinRingBytes, kMaxRingBytes);
}

// After the program's own destructors, which may still free memory.
[[gnu::destructor]] void atExit() { Device::lock()->exit(); }

}  // namespace

Device::Device()
    : rings_(ringBytes(), setting(environment::kOnFull) == "drop" ? OnFull::Drop : OnFull::Wait,
             [this](const CoreRecords& records) { channel_.post(records); }),
      chosenSoc_(findSoc(setting(environment::kSoc))),
      soc_(chosenSoc_.value_or(defaultSoc(Chip::Ascend910B))) {
  pthread_atfork(nullptr, nullptr, [] {
    instance().channel_.forgetParent();
    instance().announcedImages_.clear();
  });
}

Device& Device::instance() {
  static Device& device = *new Device;  // never destroyed: the program's destructors use it
  return device;
}

void Device::launch(const Kernel& kernel, const void* arguments, u32 blocks, u32 stream) {
  soc_ = chosenSoc_.value_or(defaultSoc(kernel.chip));
  if (soc_.chip != kernel.chip) {
    fail(fmt::format("{} was compiled for {}, and cannot run on an {}", kernel.name,
                     architectureOf(kernel.chip), soc_.name));
    return;
  }
  const LaunchShape shape{blocks, kernel.cubesPerBlock, kernel.vectorsPerBlock};
  if (!shape.valid()) {
    fail(fmt::format(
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
  if (std::getenv(environment::kChecksums) != nullptr) plan.checksums = &checksums;
  channel_.send(
      LaunchBegin{kernel.name, soc_, shape, stream, kernel.instrumented, kernel.autoSync, hostStack()});
  const CrashGuard guard([this] { rescueRecords(); });
  const Outcome outcome =
      Launch(plan, machine_, kernel.instrumented && channel_.connected() ? &rings_ : nullptr).run();
  channel_.send(LaunchEnd{outcome != Outcome::Finished});
  if (plan.checksums != nullptr) channel_.send(checksums.finish(stream));
  if (outcome == Outcome::Finished) return;
  outcome_ = outcome;
  if (!kernel.instrumented) {
    fmt::print(stderr, "npusan: {} {}; compile it with --sanitizer to see where\n", kernel.name,
               outcome == Outcome::Trapped ? "called trap()" : "deadlocked");
  }
}

PointerRange Device::announceImage(const Kernel& kernel) {
  dl_find_object object{};
  _dl_find_object(const_cast<Kernel*>(&kernel), &object);
  const auto begin = std::bit_cast<u64>(object.dlfo_map_start);
  const PointerRange image{begin, std::bit_cast<u64>(object.dlfo_map_end) - begin};
  if (announcedImages_.insert(begin).second)
    channel_.post(Allocate{image.begin, image.size, AllocationKind::Image, {}});
  return image;
}

void Device::fail(const std::string& cause) {
  outcome_ = Outcome::Trapped;
  if (channel_.connected()) {
    channel_.send(DeviceFailure{cause});
  } else {
    fmt::print(stderr, "npusan: {}\n", cause);
  }
}

// Only the core that was running has records in its ring.
void Device::rescueRecords() {
  if (current.rings != nullptr) current.rings->drain(current.seat, false);
  channel_.flush();
}

void Device::exit() {
  rescueRecords();
  channel_.close();
}

}  // namespace npusan::model
