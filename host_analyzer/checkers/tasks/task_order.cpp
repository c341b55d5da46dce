#include "host_analyzer/checkers/tasks/task_order.h"

namespace npusan {

TaskOrder::Worker& TaskOrder::workerOf(u32 stream, u32 thread) {
  std::map<u32, Worker>& workers = stream != 0 ? streams_ : threads_;
  const u32 number = stream != 0 ? stream : thread;
  const auto known = workers.find(number);
  return known != workers.end() ? known->second
                                : workers.try_emplace(number, job_->newLane(), beforeWindow_).first->second;
}

Lane TaskOrder::chooseLane(Worker& worker) {
  if (!worker.lane) {
    worker.lane = laneToContinue(worker.clock);
    if (worker.lane) {
      lanes_.at(*worker.lane).worker->lane.reset();
    } else {
      worker.lane = lanes_.contains(worker.identity) ? job_->newLane() : worker.identity;
    }
  }
  lanes_[*worker.lane] = {&worker, ++turns_};
  return *worker.lane;
}

// Threads and streams may come and go without end. So that clocks stay short, one that follows all the tasks
// of many lanes takes over the lane that has rested longest.
std::optional<Lane> TaskOrder::laneToContinue(const TaskClock& clock) const {
  constexpr size_t kManyLanes = 16;
  std::optional<Lane> chosen;
  if (clock.lanes() < kManyLanes) return chosen;
  clock.forEachLatest([&](TaskId task) {
    const auto use = lanes_.find(task.lane);
    if (use == lanes_.end()) return;
    const auto [other, latestTurn] = use->second;
    const bool rests = !other->inLaunch && !other->beginning && other->queued.empty();
    if (rests && other->clock.of(task.lane) == task.tick &&
        (!chosen || latestTurn < lanes_.at(*chosen).latestTurn))
      chosen = task.lane;
  });
  return chosen;
}

void TaskOrder::apply(const HostCall& call) {
  Worker& thread = workerOf(0, caller_ = call.thread);
  Worker& worker = workerOf(call.stream, call.thread);
  worker.device = call.device;
  if (call.stream == 0) return;
  worker.queued.push_back({++calls_, thread.clock});
  ++queued_;
}

void TaskOrder::apply(const TaskBegin& begin) {
  if (!begin.callRecorded) return;
  Worker& stream = workerOf(begin.stream, 0);
  if (stream.queued.empty()) throw MalformedData("a task begins that no call has queued");
  stream.clock.join(stream.queued.front().known);
  stream.callNumber = stream.queued.front().number;
  stream.queued.pop_front();
  stream.beginning = true;
  --queued_;
}

bool TaskOrder::canApply(const OrderEdge& edge) const {
  if (edge.op != OrderOp::TellProcesses && edge.op != OrderOp::AwaitProcesses &&
      edge.op != OrderOp::DeviceTurn)
    return true;
  const auto shared = job_->sharedBuffers.find(edge.object);
  return edge.turn <= (shared != job_->sharedBuffers.end() ? shared->second.turn : 0) + 1;
}

void TaskOrder::apply(const OrderEdge& edge) {
  if (edge.op == OrderOp::ForgetEvent) {
    events_.erase(edge.object);
    return;
  }
  if (edge.op == OrderOp::DeviceTurn) {
    takeTurn(edge);
    return;
  }
  TaskClock& clock = workerOf(edge.stream, edge.thread).clock;
  switch (edge.op) {
    case OrderOp::RecordEvent: events_[edge.object] = clock; break;
    case OrderOp::AwaitEvent:
      workerOf(edge.stream, edge.thread).afterStaleWait = false;
      // It may have been recorded before the window.
      if (const auto event = events_.find(edge.object); event != events_.end()) clock.join(event->second);
      break;
    case OrderOp::AwaitStream: {
      Worker& stream = workerOf(static_cast<u32>(edge.object), 0);
      clock.join(stream.clock);
      stream.beginning = false;
      break;
    }
    case OrderOp::AwaitThread: clock.join(workerOf(0, static_cast<u32>(edge.object)).clock); break;
    case OrderOp::AwaitThreads: clock.join(anyThread_); break;
    case OrderOp::Release:
      released_[edge.object].join(clock);
      anyReleased_.join(clock);
      break;
    case OrderOp::Acquire:
      clock.join(edge.object == 0 ? anyReleased_ : released_[edge.object]);
      clock.join(released_[0]);
      break;
    case OrderOp::TellProcesses:
    case OrderOp::AwaitProcesses: applyTurn(edge, clock); break;
    case OrderOp::ForgetEvent:
    case OrderOp::DeviceTurn: break;
  }
  if (edge.stream == 0) anyThread_.join(clock);
}

SharedBuffer& TaskOrder::takeTurn(const OrderEdge& edge) {
  const bool missesTurns = !canApply(edge);
  SharedBuffer& shared = job_->sharedBuffers[edge.object];
  shared.turn = std::max(shared.turn, edge.turn);
  if (missesTurns) shared.forgetValues();
  return shared;
}

void TaskOrder::applyTurn(const OrderEdge& edge, TaskClock& clock) {
  SharedBuffer& shared = takeTurn(edge);
  if (edge.op == OrderOp::TellProcesses) {
    shared.told.join(clock);
    exported_.join(clock);
    return;
  }
  clock.join(shared.told);
  if (!shared.valuesKnown) clock.join(exported_);
}

void TaskOrder::signal(u32 stream, const NotifyUse& notify) {
  const Worker& worker = workerOf(stream, 0);
  job_->signals[keyOf(notify)] = worker.clock;
  job_->stuckWaits.noteSignal(notify, worker.identity);
  exported_.join(worker.clock);
}

void TaskOrder::await(u32 stream, const NotifyUse& notify) {
  const auto signal = job_->signals.extract(keyOf(notify));
  workerOf(stream, 0).clock.join(signal ? signal.mapped() : exported_);
}

StackId TaskOrder::recordBetween(const TaskRun& earlier, const TaskRun& later) const {
  const auto record = recordCalls_.find(earlier.stream);
  if (record == recordCalls_.end() || earlier.process != later.process) return kNoStack;
  const auto [number, stack] = record->second;
  return earlier.callNumber < number && number < later.callNumber ? stack : kNoStack;
}

void TaskOrder::closeWindow() {
  for (auto* workers : {&threads_, &streams_}) {
    for (auto& [number, worker] : *workers) beforeWindow_.join(worker.clock);
  }
  for (auto* workers : {&threads_, &streams_}) {
    for (auto& [number, worker] : *workers) {
      worker.clock = beforeWindow_;
      worker.queued.clear();
    }
  }
  events_.clear();
  queued_ = 0;
}

std::shared_ptr<TaskRun> TaskOrder::nextTask(u32 stream, std::string_view call, StackId stack) {
  Worker& worker = workerOf(stream, caller_);
  worker.beginning = false;
  if (worker.inLaunch) throw MalformedData("a task begins on a stream that is running a kernel");
  const Lane lane = chooseLane(worker);
  return std::make_shared<TaskRun>(
      fault::Task{stream, caller_, worker.device, process_, std::string(call), stack, worker.afterStaleWait},
      TaskId{lane, worker.clock.of(lane) + 1}, std::nullopt,
      pollable_ ? std::make_unique<Pollable>(worker.clock) : nullptr, worker.callNumber);
}

std::shared_ptr<TaskRun> TaskOrder::start(u32 stream, std::string_view call, StackId stack) {
  std::shared_ptr<TaskRun> task = nextTask(stream, call, stack);
  workerOf(stream, caller_).clock.raise(task->id);
  if (stream == 0) anyThread_.raise(task->id);
  if (task->pollable) task->pollable->before.raise(task->id);
  return task;
}

std::shared_ptr<TaskRun> TaskOrder::startLaunch(u32 stream, std::string_view kernel, StackId stack) {
  std::shared_ptr<TaskRun> launch = nextTask(stream, kernel, stack);
  workerOf(stream, caller_).inLaunch = true;
  ++launches_;
  return launch;
}

void TaskOrder::finishLaunch(const TaskRun& launch, const TaskClock& learnt) {
  Worker& worker = workerOf(launch.stream, launch.thread);
  worker.clock.join(learnt);
  worker.clock.raise(launch.id);
  if (launch.stream == 0) anyThread_.raise(launch.id);
  worker.inLaunch = false;
  --launches_;
}

bool TaskOrder::precedesAllToCome(TaskId task) const {
  const auto threadFollows = [task](const auto& thread) { return thread.second.clock.knows(task); };
  const auto streamFollows = [&](const auto& stream) {
    const Worker& worker = stream.second;
    if (worker.clock.knows(task)) return true;
    return !worker.inLaunch && !longTasks_ && !worker.beginning &&
           (worker.queued.empty() || worker.queued.front().known.knows(task));
  };
  return std::ranges::all_of(threads_, threadFollows) && std::ranges::all_of(streams_, streamFollows);
}

const TaskClock* TaskOrder::settled() const {
  return threads_.size() == 1 && idle() && !longTasks_ ? &threads_.begin()->second.clock : nullptr;
}

}  // namespace npusan
