#include "runtime/process/process.h"

#include <fmt/format.h>
#include <pthread.h>

#include <csignal>

#include "runtime/process/crash_guard.h"

namespace npusan::model {
namespace {

constexpr u64 kDefaultRingBytes = u64{64} << 10U;
constexpr u32 kDefaultDevices = 8;

u64 ringBytes() {
  return static_cast<u64>(
      std::clamp<double>(settingOr(environment::kRingSize, kDefaultRingBytes), kMinRingBytes, kMaxRingBytes));
}

// After the program's own destructors, which may still free memory.
[[gnu::destructor]] void atExit() { Process::exit(); }

}  // namespace

Process::Process()
    : machine_{Schedule(ScheduleName::parse(setting(environment::kSchedule)).value_or(ScheduleName{}))},
      chosenSoc_(findSoc(setting(environment::kSoc))) {
  pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                 [] { instance().forgetParent(); });
}

void Process::forgetParent() {
  // Its owner is the parent's thread, so unlocking it fails, and only tells TSan that it is free.
  mutex_.unlock();
  new (&mutex_) std::recursive_mutex;
  channel_.forgetParent();
  recording_.forgetParent();
  streams_.forgetParent();
  threads_.forgetParent();
  lateWaits_.forgetParent();
  pinned_.guards().openAll();
  sharedGm_.forgetParent();
  for (auto& [number, device] : devices_) device.cores.forgetClaims();
  machine_.openLaunches.clear();
  launches_ = 0;
  libraries_.forgetParent();
}

Process& Process::instance() {
  static Process& process = *new Process;  // never destroyed: the program's destructors use it
  return process;
}

u32 Process::deviceCount() { return static_cast<u32>(settingOr(environment::kDevices, kDefaultDevices)); }

Device& Process::device(u32 number) {
  const auto known = devices_.find(number);
  return known != devices_.end() ? known->second
                                 : devices_[number] = {&socFor(firstChip_.value_or(kDefaultChip))};
}

const Soc& Process::socFor(Chip chip) {
  if (chosenSoc_) return *chosenSoc_;
  if (!defaultSocs_.contains(chip)) defaultSocs_[chip] = defaultSoc(chip);
  return defaultSocs_[chip];
}

void Process::noteChip(Chip chip) {
  if (firstChip_) return;
  firstChip_ = chip;
  for (auto& [number, device] : devices_) device.soc = &socFor(chip);
}

std::unique_ptr<RingSet> Process::borrowRings() {
  if (spareRings_.empty()) {
    const OnFull onFull = setting(environment::kOnFull) == "drop" ? OnFull::Drop : OnFull::Wait;
    return std::make_unique<RingSet>(ringBytes(), onFull, [this](const CoreRecords& records) {
      channel_.post(records);
      CrashGuard::deliverPostponed();
    });
  }
  std::unique_ptr<RingSet> rings = std::move(spareRings_.back());
  spareRings_.pop_back();
  return rings;
}

// The handler runs before the loader's destructors.
void Process::watchForExit() {
  if (!std::exchange(watchesForExit_, true)) std::atexit([] { lock()->exitBegun_ = true; });
}

void Process::unload(const void* addressInLibrary) {
  Locked process = lock();
  if (process->exitBegun_ || !process->libraries_.knows(addressInLibrary)) return;
  const std::shared_ptr<Library> library = process->libraries_.holding(addressInLibrary);
  process->streams_.wait(process.lock(), {[&library] { return library->launches == 0; }});
  process->libraries_.remove(*library);
}

void Process::fail(const std::string& cause, bool writesKnown) {
  if (channel_.connected()) {
    // A kernel may be the caller, and then a signal's handler would send the same bytes again.
    sigset_t all;
    sigset_t earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);
    channel_.send(DeviceFailure{cause, writesKnown});
    pthread_sigmask(SIG_SETMASK, &earlier, nullptr);
  } else {
    fmt::print(stderr, "npusan: {}\n", cause);
  }
}

void Process::reportStuck(const Origin& origin, Stuck stuck) {
  stuck.call = origin.call;
  stuck.stack = origin.stack;
  if (origin.stream != nullptr) {
    stuck.stream = origin.stream->id;
    device(origin.stream->device).error = ACL_ERROR_RT_WAIT_TIMEOUT;
  }
  if (!channel_.connected())
    fmt::print(stderr, "npusan: {} would wait for ever, and is given up\n", origin.call);
  recording_.postAlways(stuck);
  channel_.flush();
}

void Process::exit() {
  Locked process = lock();
  if (!Locked::nested()) {
    process->streams_.finishAtExit(process.lock());
    process->recording_.replayCache();
  } else if (!CrashGuard::rescueFromKernel()) {
    return;  // a signal handler has called exit() in the middle of the runtime's work
  }
  process->channel_.close();
}

}  // namespace npusan::model
