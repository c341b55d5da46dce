#include "host_analyzer/checkers/tasks/task_races.h"

#include "host_analyzer/checkers/pools.h"

namespace npusan {
namespace {

bool commute(const TaskAccess& a, const TaskAccess& b) {
  return a.mode == b.mode && a.mode != Mode::Write && a.atomic.type == b.atomic.type &&
         a.atomic.op == b.atomic.op;
}

// Says as much as tells it from the other task.
std::string placeOf(const TaskRun& task, const TaskRun& other) {
  std::string place = task.stream != 0    ? fmt::format("stream {}", task.stream)
                      : other.stream != 0 ? "the host"
                                          : fmt::format("host thread {}", task.thread);
  if (task.stream != 0 && task.device != other.device) place += fmt::format(" of device {}", task.device);
  if (task.process > other.process) place += " in another process";
  return place;
}

std::string describeActor(const TaskAccess& access, const TaskRun& other) {
  const TaskRun& task = *access.task;
  return fmt::format("{}{} on {}", task.launch ? task.launch->instructionOf(access.actor) + " in " : "",
                     task.call, placeOf(task, other));
}

Range addressesOf(const Buffer& buffer, Range offsets) {
  return {buffer.bounds.begin + offsets.begin, buffer.bounds.begin + offsets.end};
}

std::string kernelOf(const TaskRun& task) { return task.launch ? task.call : ""; }

}  // namespace

std::string describeBytes(const Buffer& buffer, Range bytes) {
  return buffer.pinned ? fmt::format("pinned host memory [{:#x}, {:#x})", bytes.begin, bytes.end)
                       : describeRange(Space::GM, bytes);
}

Finding about(const Buffer& buffer, Range bytes, Finding finding) {
  if (!buffer.pinned) return at(buffer, bytes, std::move(finding));
  finding.bytes = bytes;
  finding.buffer = {fmt::format("{} of pinned host memory", counted(buffer.bounds.size(), "byte")),
                    buffer.bounds, buffer.allocatedAt};
  return finding;
}

TaskHistory& TaskRaces::historyOf(Buffer& buffer) {
  if (!buffer.tasks) buffer.tasks = std::make_shared<TaskHistory>();
  forgetSettled(*buffer.tasks);
  return *buffer.tasks;
}

void TaskRaces::forgetSettled(TaskHistory& history) const {
  if (const TaskClock* settled = order_->settled()) history.forget(*settled);
}

void TaskRaces::access(const std::shared_ptr<TaskRun>& task, Buffer& buffer, Range bytes, Mode mode,
                       AtomicMode atomic) {
  if (!ordered_) return;
  TaskAccess access{task, {}, mode, atomic, Region(bytes.begin - buffer.bounds.begin, bytes.size())};
  if (buffer.tasks) check(buffer, access);
  const bool settledAtOnce = task->stream == 0 && order_->settled() != nullptr && buffer.shared == nullptr;
  if (!settledAtOnce) historyOf(buffer).add(std::move(access));
}

void TaskRaces::finishLaunch(const std::shared_ptr<TaskRun>& launch, std::span<Buffer* const> touched,
                             bool abandoned) {
  for (const auto& previous : std::exchange(ofLastLaunch_, {})) {
    if (const std::shared_ptr<TaskHistory> history = previous.lock()) {
      forgetSettled(*history);
      history->fileLaunches();
    }
  }
  for (const Buffer* buffer : touched) checkPolls(launch, *buffer);
  for (Buffer* buffer : touched) {
    const i64 base = buffer->bounds.begin;
    if (ordered_ && !buffer->image && !buffer->freed) {
      checkReach(launch, *buffer);
      TaskHistory& history = historyOf(*buffer);
      if (!history.allKnownTo(order_->knownTo(*launch))) {
        buffer->history->forEachAccess(
            [&](const Actor& actor, Mode mode, AtomicMode atomic, const Region& region) {
              check(*buffer, {launch, actor, mode, atomic, region.shifted(-base)});
            });
      }
      for (const Range bytes : abandoned ? buffer->history->polledBytes : std::vector<Range>())
        history.add({launch, {}, Mode::Read, {}, Region(bytes.begin - base, bytes.size()), true});
      history.add(launch, std::move(buffer->history), base);
      ofLastLaunch_.push_back(buffer->tasks);
    }
    buffer->history.reset();
  }
}

void TaskRaces::check(const Buffer& buffer, const TaskAccess& access) {
  const auto compare = [&](const TaskAccess& earlier) {
    const std::optional<Range> bytes =
        commute(access, earlier) ? std::nullopt : earlier.region.overlap(access.region);
    if (bytes && earlier.starved) {
      job_->excuseDeadlock(earlier.task->call);
      giveUpAtPolling(*earlier.task, *access.task);
    } else if (bytes && ordered_) {
      report(buffer, access, earlier, *bytes);
    }
  };
  buffer.tasks->forEachUnordered(order_->knownTo(*access.task), access.region.span(),
                                 access.mode != Mode::Read, compare);
}

void TaskRaces::checkPolls(const std::shared_ptr<TaskRun>& launch, const Buffer& buffer) {
  if (!buffer.tasks || !ordered_) return;
  for (const Range bytes : buffer.history->polledBytes) {
    const Region polled(bytes.begin - buffer.bounds.begin, bytes.size());
    buffer.tasks->forEachUnordered(order_->knownTo(*launch), polled.span(), false,
                                   [&](const TaskAccess& write) {
                                     if (write.region.overlap(polled)) giveUpAtPolling(*launch, *write.task);
                                   });
  }
}

void TaskRaces::giveUpAtPolling(const TaskRun& poller, const TaskRun& writer) {
  giveUp();
  job_->verdict.noteGap(
      fmt::format("{} polls for GM that {} on {} writes, but the model runs one task at a time; races "
                  "between tasks were not checked from there on",
                  poller.call, writer.call, placeOf(writer, poller)));
}

void TaskRaces::setPeerAccess(const PeerAccess& change) {
  if (change.enabled) {
    peers_.emplace(change.device, change.peer);
  } else {
    peers_.erase({change.device, change.peer});
  }
}

// Which side has to enable the access is not documented beyond doubt, so either will do.
void TaskRaces::checkReach(const std::shared_ptr<TaskRun>& launch, const Buffer& buffer) const {
  const u32 device = launch->device;
  if (buffer.device == device || buffer.shared != nullptr || peers_.contains({device, buffer.device}) ||
      peers_.contains({buffer.device, device}))
    return;
  buffer.history->forEachAccess(
      [&](const Actor& actor, Mode mode, AtomicMode /*atomic*/, const Region& region) {
        launch->launch->report(Kind::OutOfBounds, actor, [&] {
          const FindingSite site =
              siteOf({launch, actor, mode, {}, region.shifted(-buffer.bounds.begin)}, buffer);
          Finding finding = launch->launch->finding(
              Kind::OutOfBounds,
              fmt::format("{} on device {} {} {}, which belongs to device {}", site.instruction, device,
                          verbOf(mode), describeBytes(buffer, region.span()), buffer.device),
              {site});
          finding.fix = "allocate it on the device that uses it, or call aclrtDeviceEnablePeerAccess";
          return at(buffer, region.span(), std::move(finding));
        });
      });
}

void TaskRaces::free(const TaskRun& task, Buffer& buffer) {
  if (!ordered_ || !buffer.tasks) return;
  std::optional<TaskAccess> last;
  buffer.tasks->forEachUnordered(order_->knownTo(task), {0, buffer.bounds.size()}, true,
                                 [&](const TaskAccess& use) {
                                   // Closing an import ends only this process's right to it.
                                   if (use.starved || use.actor.traits.unchecked ||
                                       (buffer.imported && use.task->process != task.process))
                                     return;
                                   if (!last || use.task->tick > last->task->tick) last = use;
                                 });
  if (!last) return;
  job_->verdict.add({Kind::UseAfterFree, stackOf(*last), task.stack}, [&] {
    const Range bytes = addressesOf(buffer, last->region.span());
    return about(buffer, bytes,
                 {.kind = Kind::UseAfterFree,
                  .message = fmt::format("{} {} {}, and {} does not wait for it", describeActor(*last, task),
                                         verbOf(last->mode), describeBytes(buffer, bytes), task.call),
                  .sites = {siteOf(*last, buffer), hostSite("free", task.call, task.stack)},
                  .kernel = kernelOf(*last->task),
                  .fix = fixFor(task, *last->task)});
  });
}

void TaskRaces::report(const Buffer& buffer, const TaskAccess& access, const TaskAccess& earlier,
                       Range offsets) {
  for (const TaskAccess* side : {&access, &earlier}) {
    if (side->mode != Mode::Write)
      job_->noteRacingRead(side->task->launch ? side->actor.stack : side->task->stack);
  }
  if (access.actor.traits.unchecked || earlier.actor.traits.unchecked) return;
  job_->verdict.add({Kind::Race, stackOf(access), stackOf(earlier)}, [&] {
    const Range bytes = addressesOf(buffer, offsets);
    return about(buffer, bytes,
                 {.kind = Kind::Race,
                  .message = fmt::format("{} {} {}, which {} {}, and nothing orders the two",
                                         describeActor(access, *earlier.task), verbOf(access.mode),
                                         describeBytes(buffer, bytes), describeActor(earlier, *access.task),
                                         verbOf(earlier.mode)),
                  .sites = {siteOf(access, buffer), siteOf(earlier, buffer)},
                  .kernel = kernelOf(access.task->launch ? *access.task : *earlier.task),
                  .fix = fixFor(*access.task, *earlier.task)});
  });
}

// A kernel's stack goes on into the line that launched it.
StackId TaskRaces::stackOf(const TaskAccess& access) const {
  return job_->verdict.stacks.concatenate(access.task->stack, access.actor.stack);
}

FindingSite TaskRaces::siteOf(const TaskAccess& access, const Buffer& buffer) const {
  const TaskRun& task = *access.task;
  FindingSite site = task.launch ? task.launch->siteOf(access.actor, nounOf(access.mode))
                                 : hostSite(nounOf(access.mode), task.call, kNoStack);
  site.stack = stackOf(access);
  site.bytes = addressesOf(buffer, access.region.span());
  return site;
}

// The two are taken in the order in which they ran, which under the eager schedule is that of the calls.
std::string TaskRaces::fixFor(const TaskRun& later, const TaskRun& earlier) const {
  const Stacks& stacks = job_->verdict.stacks;
  const auto where = [&stacks](const TaskRun& task, const TaskRun& other) {
    return task.stack == kNoStack ? task.call : lineOf(stacks.partingFrame(task.stack, other.stack));
  };
  if (later.process != earlier.process) return "order the two processes with a notify or a collective";
  if (later.stream == 0 && earlier.stream == 0)
    return "join the first thread, or synchronise with it, before " + where(later, earlier);
  if (later.stream == 0)
    return fmt::format("call aclrtSynchronizeStream on the stream of {} before {}", where(earlier, later),
                       where(later, earlier));
  if (earlier.stream == 0)
    return fmt::format(
        "call aclrtSynchronizeStream on the stream of {} before {}, or queue it only afterwards",
        where(later, earlier), where(earlier, later));
  return fmt::format("call aclrtRecordEvent after {}, and aclrtStreamWaitEvent on the other stream before {}",
                     where(earlier, later), where(later, earlier));
}

}  // namespace npusan
