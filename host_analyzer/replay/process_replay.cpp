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
      undefined_(job.verdict, job.undefinedReads, order_.process(), options.strictInit) {
  if (!checksInit_) undefined_.giveUp();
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

void ProcessReplay::on(const ModuleSites& module) {
  program_.add(module);
  if (program_.polls()) order_.expectPolls();
}

void ProcessReplay::apply(const HostCall& call) {
  order_.apply(call);
  if (call.call == "aclrtRecordEvent" || call.call == "rtEventRecord")
    order_.noteRecordCall(call.stream, stackOf(call));
  callsAcl_ = true;
  queuesWork_ |= call.stream != 0;
  finalised_ = call.call == "aclFinalize" && order_.idle();
}

void ProcessReplay::apply(const OrderEdge& edge) {
  if (edge.op == OrderOp::ForgetEvent) signals_.forgetEvent(edge.object);
  order_.apply(edge);
}

void ProcessReplay::apply(const RefusedCall& refusal) {
  const StackId stack = stackOf(refusal);
  job_->verdict.add({Kind::ApiMisuse, stack, kNoStack, static_cast<u32>(refusal.code)},
                    [&] { return describe(fault::Refusal{refusal, stack}); });
  if (!options_->has(Tool::memcheck))
    job_->verdict.noteGap(fmt::format("{} was refused; memcheck says why", refusal.call));
}

void ProcessReplay::apply(const RecordingWindow& window) {
  if (window.open) return;
  order_.closeWindow();
  lifetimes_.noteUnseenAccesses();
  for (auto& [number, launch] : launches_.all()) {
    if (launch.replay) launch.replay->loseOrder();
    undefined_.giveUp();
  }
  job_->verdict.noteWarning("only what ran between npusanStartRecording and npusanStopRecording was checked");
}

void ProcessReplay::apply(const SharedMemory& shared) {
  linked_ = true;
  order_.expectPolls();
  lifetimes_.share(shared);
}

void ProcessReplay::apply(const SourceChanged& change) {
  transfers_.report(change, stackOf(change), program_.stackOf(change.laterStack));
}

void ProcessReplay::apply(const Communicator& communicator) {
  linked_ = true;
  order_.allowLongTasks();
  const std::string* name = program_.findName(communicator.name);
  job_->collectives.join(communicator, name != nullptr ? *name : "", order_.process());
}

void ProcessReplay::apply(const Collective& collective) {
  job_->collectives.begin(collective, stackOf(collective));
  transfers_.check(collective, stackOf(collective));
}

void ProcessReplay::apply(const TaskRecord& task) {
  linked_ |= task.waits() || task.signals();
  if (task.waits()) order_.await(task.stream, task.notify);
  transfers_.check(task, stackOf(task));
  signals_.check(task, stackOf(task));
  if (task.signals()) order_.signal(task.stream, task.notify);
}

// What runs after a wait that was given up would have hung behind it.
void ProcessReplay::apply(const Stuck& stuck) {
  if (stuck.group != 0) job_->collectives.group(stuck.group);
  job_->stuckWaits.add(stuck, stackOf(stuck), {order_.process(), order_.deviceOf(stuck.stream)},
                       order_.identityOf(stuck.stream), job_->verdict.currentTest);
  if (!options_->has(Tool::synccheck))
    job_->verdict.noteGap(fmt::format("{} did not finish; synccheck says why", stuck.call));
  races_.giveUp();
  undefined_.giveUp();
  checksInit_ = false;
}

void ProcessReplay::on(const ProcessEnd& /*end*/) {
  ended_ = true;
  if (launches_.empty() && !stopping_) lifetimes_.endProcess();  // unless a kernel has called exit()
}

void ProcessReplay::on(const LaunchBegin& begin, LaunchId id) {
  Launch& launch = launches_.open(begin);
  queuesWork_ = true;
  Verdict& verdict = job_->verdict;
  verdict.noteLaunch(begin.kernel, id, begin.shape.blocks, begin.instrumented);
  transfers_.checkArguments(begin, stackOf(begin));
  const std::shared_ptr<TaskRun> task = order_.startLaunch(begin.stream, begin.kernel, stackOf(begin));
  task->device = begin.device;
  launch.task = task;
  launch.piecemeal = begin.piecemeal;
  if (!begin.instrumented) {
    verdict.noteGap(fmt::format("{} was not instrumented: compile it with npusan-cc --cce-enable-sanitizer",
                                begin.kernel));
    undefined_.giveUp();
  }
  if (!begin.instrumented || !recordsInstructions_) {
    races_.noteUnseen(*task);
    return recoverFromUnseenWrites();
  }
  ++verdict.launches;
  task->launch.emplace(verdict, program_, task->call, begin.soc, begin.shape, begin.autoSync, task->stack, id,
                       begin.dropsCache, begin.stackBytes, begin.reservedUbBytes, begin.ubScratch,
                       begin.ubIsDeclared, begin.grid);
  launch.replay = std::make_unique<LaunchReplay>(task, *job_, races_, memory_.gm, undefined_, *options_);
}

void ProcessReplay::on(const CoreRecords& chunk) {
  const Launch& launch = launches_.at(chunk.launch);
  if (!launch.replay) throw MalformedData("a kernel's records lie outside any launch");
  launch.replay->feed(chunk);
  recoverFromUnseenWrites();
}

void ProcessReplay::on(const LaunchEnd& end) {
  if (const Launch& launch = launches_.at(end.launch); launch.replay) {
    if (const std::optional<Actor> barrier = launch.replay->barrier();
        barrier && launch.piecemeal && !end.abandoned)
      chip_.check(launch.task, *barrier, order_.knownTo(*launch.task));
    const auto rival = end.rival != 0 ? launches_.all().find(end.rival) : launches_.all().end();
    // Before launches had numbers, the device ran one task at a time and gave up a poll at once.
    launch.replay->finish(
        end.abandoned,
        {.rival = rival != launches_.all().end() ? std::string_view(rival->second.task->call) : "",
         .unsure = end.idle || end.launch == 0,
         .stopping = stopping_});
  } else {
    order_.finishLaunch(*launch.task, {});
  }
  launches_.close(end.launch);
  recoverFromUnseenWrites();
}

// Any byte that exists may have been written, but nothing that is allocated once the launches have ended.
void ProcessReplay::recoverFromUnseenWrites() {
  if (undefined_.trusted() || !checksInit_) return;
  if (lifetimes_.sharesMemory()) lifetimes_.noteUnseenAccesses();
  if (!launches_.empty()) return;
  for (auto& [address, buffer] : memory_.gm.all()) buffer.values = Definedness(buffer.bounds, true);
  undefined_.resume();
}

void ProcessReplay::on(const DeviceFailure& failure) {
  job_->verdict.noteGap(std::string(failure.cause));
  if (failure.writesKnown) return;
  undefined_.giveUp();
  recoverFromUnseenWrites();
}

// Each call is sent before it returns, so a probe for devices loses nothing, however it ends.
bool ProcessReplay::onlyLookedAround() const {
  return callsAcl_ && !queuesWork_ && !linked_ && !options_->judgesAllocations();
}

// A forked rank often ends with _exit, which after aclFinalize loses nothing.
std::optional<std::string> ProcessReplay::finish(RunEnding ending) {
  if (finalised_ && !ended_ && launches_.empty()) {
    stopping_ |= ending == RunEnding::Cut;
    on(ProcessEnd{});
  }
  // A script does not say how the processes under it have died.
  const bool cut = stopping_ || (!ended_ && ending != RunEnding::Died);
  if (linked_) job_->noteLinked(order_.process());
  if (cut) {
    job_->noteCut(order_.process());
    job_->undefinedReads.withdrawUnsettled(order_.process(),
                                           [this](TaskId task) { return order_.precedesAllToCome(task); });
  }
  std::optional<std::string> place =
      ended_ || onlyLookedAround() ? std::nullopt : std::optional(program_.name());
  for (const auto& [number, launch] : launches_.all()) {
    if (!launch.replay) continue;
    job_->verdict.currentTest = tests_.ofLaunch(number);
    launch.replay->abandon(cut);
    place = fmt::format("{} in kernel {}", program_.name(), launch.task->call);
  }
  return place;
}

}  // namespace npusan
