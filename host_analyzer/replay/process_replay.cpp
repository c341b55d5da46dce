#include "host_analyzer/replay/process_replay.h"

namespace npusan {
namespace {

bool below(Level level, Level needed) { return level != Level::unstated && level < needed; }

}  // namespace

ProcessReplay::ProcessReplay(const ProcessBegin& begin, Job& job, const AnalysisOptions& options)
    : job_(&job),
      options_(&options),
      recordsInstructions_(!below(begin.level, Level::instruction)),
      checksInit_(options.has(Tool::initcheck) && !below(begin.level, Level::task)),
      program_(begin, job.verdict.stacks),
      init_(job.verdict, job.ledger, options.strictInit) {
  if (!checksInit_) init_.giveUp();
  if (begin.level < Level::task) races_.giveUp();
  if (recordsInstructions_) return;
  lifetimes_.noteUnseenAccesses();
  job.verdict.noteGap(
      fmt::format("the run was recorded with --level {}, so {} not checked", nameOf(begin.level),
                  begin.level == Level::task ? "what its kernels do was"
                                             : "its kernels and the order of its tasks were"));
}

bool ProcessReplay::ready(const Message& message) const {
  if (const auto* edge = std::get_if<OrderEdge>(&message)) return order_.canApply(*edge);
  const auto* task = std::get_if<TaskRecord>(&message);
  return task == nullptr || !task->waits() || order_.canAwait(task->notify);
}

void ProcessReplay::apply(const HostCall& call) {
  order_.apply(call);
  finalised_ = call.call == "aclFinalize" && order_.idle();
}

void ProcessReplay::apply(const RecordingWindow& window) {
  if (window.open) return;
  order_.closeWindow();
  lifetimes_.noteUnseenAccesses();
  const std::string warning =
      "only what ran between npusanStartRecording and npusanStopRecording was checked";
  std::vector<std::string>& warnings = job_->verdict.warnings;
  if (std::ranges::find(warnings, warning) == warnings.end()) warnings.push_back(warning);
}

void ProcessReplay::apply(const SharedMemory& shared) {
  linked_ = true;
  lifetimes_.share(shared);
}

void ProcessReplay::apply(const SourceChanged& change) {
  transfers_.report(change, stackOf(change), program_.stackOf(change.laterStack));
}

void ProcessReplay::apply(const Communicator& communicator) {
  linked_ = true;
  order_.allowLongTasks();
  job_->collectives.join(communicator, names_[communicator.name], order_.process());
}

void ProcessReplay::apply(const Collective& collective) {
  job_->collectives.begin(collective, stackOf(collective));
  transfers_.check(collective, stackOf(collective));
}

void ProcessReplay::apply(const TaskRecord& task) {
  linked_ |= task.waits() || task.signals();
  if (task.waits()) order_.await(task.stream, task.notify);
  transfers_.check(task, stackOf(task));
  if (task.signals()) order_.signal(task.stream, task.notify);
}

// What runs after a wait that was given up would have hung behind it.
void ProcessReplay::apply(const Stuck& stuck) {
  if (stuck.group != 0) job_->collectives.group(stuck.group);
  job_->stuckWaits.add(stuck, stackOf(stuck), {order_.process(), order_.deviceOf(stuck.stream)},
                       order_.laneOf(stuck.stream));
  if (!options_->has(Tool::synccheck))
    job_->verdict.noteGap(fmt::format("{} did not finish; synccheck says why", stuck.call));
  races_.giveUp();
  init_.giveUp();
  checksInit_ = false;
}

void ProcessReplay::on(const ProcessEnd& /*end*/) {
  ended_ = true;
  if (!launch_) lifetimes_.endProcess();  // unless a kernel has called exit()
}

void ProcessReplay::on(const LaunchBegin& begin, LaunchId id) {
  requireNoLaunch();
  if (!begin.shape.valid()) throw MalformedData("a launch has no cores, or more than the limit");
  Verdict& verdict = job_->verdict;
  verdict.noteLaunch(begin.kernel, id, begin.shape.blocks, begin.instrumented);
  inUncheckedLaunch_ = !begin.instrumented || !recordsInstructions_;
  if (!begin.instrumented) {
    verdict.noteGap(fmt::format("{} was not instrumented: compile it with npusan-cc --cce-enable-sanitizer",
                                begin.kernel));
    init_.giveUp();
  }
  if (inUncheckedLaunch_) return;
  ++verdict.launches;
  const Scene scene{verdict,   program_,    job_->ledger.racingReads, std::string(begin.kernel),
                    begin.soc, begin.shape, begin.autoSync,           stackOf(begin),
                    id};
  launchTask_ = order_.start(begin.stream, begin.kernel, scene.launchedAt);
  launchTask_->device = begin.device;
  launchTask_->launch.emplace(scene);
  launch_.emplace(scene, memory_.gm, init_, *options_);
}

void ProcessReplay::on(const LaunchEnd& end) {
  if (!std::exchange(inUncheckedLaunch_, false)) {
    currentLaunch().finish(end);
    const std::vector<Buffer*> touched = launch_->takeTouchedAllocations();
    for (const Buffer* buffer : touched) {
      if (buffer->shared != nullptr) buffer->shared->spreadWrites(*buffer);
    }
    races_.finishLaunch(std::exchange(launchTask_, {}), touched, end.abandoned);
  }
  launch_.reset();
  recoverFromUnseenWrites();
}

// Any byte that exists may have been written, but nothing that is allocated from now on.
void ProcessReplay::recoverFromUnseenWrites() {
  if (init_.trusted() || !checksInit_) return;
  for (auto& [address, buffer] : memory_.gm.all()) buffer.values = Definedness(buffer.bounds, true);
  if (lifetimes_.sharesMemory()) lifetimes_.noteUnseenAccesses();
  init_.resume();
}

void ProcessReplay::on(const DeviceFailure& failure) {
  job_->verdict.noteGap(std::string(failure.cause));
  init_.giveUp();
  if (!launch_) recoverFromUnseenWrites();
}

// A forked rank often ends with _exit, which after aclFinalize loses nothing.
std::optional<std::string> ProcessReplay::finish() {
  if (launch_) {
    launch_->conclude();
    return fmt::format("{} in kernel {}", program_.name(), launch_->kernel());
  }
  if (finalised_ && !ended_) on(ProcessEnd{});
  return ended_ ? std::nullopt : std::optional(program_.name());
}

LaunchReplay& ProcessReplay::currentLaunch() {
  if (!launch_) throw MalformedData("a kernel's records lie outside any launch");
  return *launch_;
}

void ProcessReplay::requireNoLaunch() const {
  if (launch_ || inUncheckedLaunch_) throw MalformedData("a host call lies inside a launch");
}

}  // namespace npusan
