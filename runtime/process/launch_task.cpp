#include "runtime/process/launch_task.h"

#include <fmt/format.h>

#include "emulator/memory/gm_checksums.h"
#include "runtime/process/crash_guard.h"
#include "runtime/process/debugger.h"
#include "runtime/process/process.h"
#include "runtime/process/ub_layout.h"

namespace npusan::model {
namespace {

u32 stackBytesOf(const Kernel& kernel, u32 configured) {
  return std::max(kernel.stackBytes != 0 ? kernel.stackBytes : kDefaultChipStackBytes,
                  std::min(configured, infoOf(kernel.chip).mostStackKiB << 10U));
}

class LaunchTask {
 public:
  explicit LaunchTask(std::shared_ptr<const KernelCall> call)
      : call_(std::move(call)), kernel_(&call_->kernel) {
    ++call_->library->launches;
  }
  LaunchTask(const LaunchTask&) = delete;
  LaunchTask& operator=(const LaunchTask&) = delete;
  ~LaunchTask() { --call_->library->launches; }

  bool advance(const Origin& origin);
  void giveUp(StuckCause cause) { givenUp_ = cause; }
  void passTime() { launch_->passTime(); }
  Stall stall() const {
    const CoreClaim& claim = launch_->claim();
    return {launch_->canTimeOut(), launch_->hasBarelyWaited(), claim.holdsAny(), claim.wantsMore(),
            claim.rival() != nullptr};
  }

 private:
  LaunchShape shape() const { return {call_->blocks, kernel_->cubesPerBlock, kernel_->vectorsPerBlock}; }
  std::string objection(const Soc& soc) const;
  bool admit(const Process::Locked& process, const Origin& origin);
  void begin(const Process::Locked& process, const Origin& origin);
  Outcome step(const Process::Locked& process);
  void end(const Process::Locked& process, const Origin& origin, Outcome outcome);

  std::shared_ptr<const KernelCall> call_;
  const Kernel* kernel_;
  std::vector<u8> argumentsRead_;
  LaunchNumber number_ = 0;  // stays 0 unless it is recorded
  // Decided as it begins, whatever windows open or close while it runs.
  bool recorded_ = false;
  bool instructionsWanted_ = false;
  std::shared_ptr<const LibraryData> data_;
  std::optional<GmChecksums> checksums_;
  std::unique_ptr<RingSet> rings_;
  std::optional<Launch> launch_;
  std::optional<StuckCause> givenUp_;
};

bool LaunchTask::advance(const Origin& origin) {
  const Process::Locked process = Process::lock();
  process->sharedGm().lookForChanges();
  if (!launch_ && !admit(process, origin)) return true;
  if (launch_ && !givenUp_ && !launch_->ready()) return false;
  const SharedGm::Turn turn(process->sharedGm(), recorded_);
  if (!launch_) begin(process, origin);
  const Outcome outcome = givenUp_ ? Outcome::Deadlocked : step(process);
  process->streams().wake();
  if (outcome != Outcome::Open) end(process, origin, outcome);
  return outcome != Outcome::Open;
}

// Empty if there is none.
std::string LaunchTask::objection(const Soc& soc) const {
  if (!call_->library->loaded)
    return fmt::format("{} did not run, as its library has been unloaded", kernel_->name);
  if (soc.chip != kernel_->chip) {
    return fmt::format("{} was compiled for {}, and cannot run on an {}", kernel_->name,
                       architectureOf(kernel_->chip), soc.name);
  }
  if (shape().valid()) return {};
  return fmt::format("{} has blocks of {} cube and {} vector cores, and did not run: the limits are 1 and 2",
                     kernel_->name, kernel_->cubesPerBlock, kernel_->vectorsPerBlock);
}

bool LaunchTask::admit(const Process::Locked& process, const Origin& origin) {
  recorded_ = process->recording().wants(Level::op);
  instructionsWanted_ = process->recording().wants(Level::instruction);
  const std::string cause = objection(process->socFor(kernel_->chip));
  if (cause.empty()) return true;
  process->fail(cause);
  process->device(origin.stream->device).error = ACL_ERROR_RT_AICORE_EXCEPTION;
  return false;
}

void LaunchTask::begin(const Process::Locked& process, const Origin& origin) {
  const Stream& stream = *origin.stream;
  Device& device = process->device(stream.device);
  device.soc = &process->socFor(kernel_->chip);
  if (call_->readArguments) argumentsRead_ = call_->readArguments();
  const auto run = [this](CoreKind kind) {
    (kind == CoreKind::Cube ? kernel_->cubeEntry : kernel_->vectorEntry)(
        (call_->readArguments ? argumentsRead_ : call_->arguments).data());
  };
  number_ = recorded_ ? process->newLaunchNumber() : 0;
  data_ = process->libraries().announceData();
  LaunchPlan plan{number_, device.soc, shape(), run, call_->library->image, data_->view(), kernel_->autoSync};
  const UbLayout ub(*call_);
  plan.threads = {kernel_->staticUbBytes, ub.shared, call_->grid, call_->threads, process->threadStackBytes};
  if (process->wantsChecksums()) plan.checksums = &checksums_.emplace(process->machine().gm);
  if (kernel_->instrumented && instructionsWanted_) rings_ = process->borrowRings();
  process->recording().post(
      Level::op, LaunchBegin{kernel_->name, *device.soc, shape(), stream.id, kernel_->instrumented,
                             kernel_->autoSync, origin.stack, stream.device, number_, kernel_->dropsCache,
                             stackBytesOf(*kernel_, process->configuredStackBytes), ub.kept,
                             !kernel_->batchMode, call_->argumentsInGm.begin, call_->argumentsInGm.size,
                             ub.scratch, kernel_->hasThreads, call_->grid});
  process->channel().flush();
  if (rings_) prepareForDebugger(process, number_);
  launch_.emplace(std::move(plan), process->machine(), device.cores, rings_.get());
}

Outcome LaunchTask::step(const Process::Locked& process) {
  const Recording::WriteWatch watch(process->recording(), instructionsWanted_);
  std::optional<CrashGuard> guard;
  if (rings_) {
    process->recording().replayCache();
    guard.emplace(process->channel());
  }
  return launch_->step(process->streams().crowded());
}

void LaunchTask::end(const Process::Locked& process, const Origin& origin, Outcome outcome) {
  if (recorded_) {
    const CoreClaim* rival = givenUp_ ? launch_->claim().rival() : nullptr;
    process->channel().post(LaunchEnd{outcome != Outcome::Finished, number_,
                                      rival != nullptr ? rival->launch() : 0, givenUp_ == StuckCause::Idle});
    if (checksums_) process->channel().post(checksums_->finish(origin.stream->id));
    process->channel().flush();
  }
  launch_.reset();
  if (rings_) process->returnRings(std::move(rings_));
  if (outcome == Outcome::Finished) return;
  process->device(origin.stream->device).error =
      outcome == Outcome::Trapped ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_RT_AICORE_TIMEOUT;
  const char* what = outcome == Outcome::Trapped ? "called trap()" : "deadlocked";
  if (!kernel_->instrumented) {
    fmt::print(stderr, "npusan: {} {}; compile it with --sanitizer to see where\n", kernel_->name, what);
  } else if (!instructionsWanted_) {
    process->fail(fmt::format("{} {} while its instructions were not being recorded", kernel_->name, what));
  }
}

}  // namespace

Task launchTask(std::shared_ptr<const KernelCall> call) {
  const auto task = std::make_shared<LaunchTask>(std::move(call));
  // The first owns it. With a plain pointer, the others need no allocation.
  LaunchTask* self = task.get();
  return {.advance = [task](const Origin& origin) { return task->advance(origin); },
          .giveUp = [self](const Origin& /*origin*/, StuckCause cause) { self->giveUp(cause); },
          .stall = [self] { return self->stall(); },
          .passTime = [self] { self->passTime(); }};
}

}  // namespace npusan::model
