#include "host_analyzer/timeline/process_drawing.h"

#include <fmt/format.h>

namespace npusan::timeline {
namespace {

// The groups of tracks that a device has, in order. Each stream has its own for its cores, because
// launches on different streams can be under way at once.
constexpr u64 kStreams = 0;
constexpr u64 kCommunication = 1;
constexpr u64 kFirstCores = 2;

}  // namespace

ProcessDrawing::ProcessDrawing(Canvas& canvas, WalkedProcess& process, u32 number)
    : canvas_(&canvas),
      trace_(&canvas.trace),
      synchronous_(process.program.level() == Level::unstated),
      program_(&process.program),
      number_(number) {
  const std::string& path = program_->name();
  name_ = fmt::format("{}[{}]", path.substr(path.rfind('/') + 1, kMaxNameBytes), process.id);
}

void ProcessDrawing::finish() {
  for (auto& [number, stream] : streams_) drawBareTask(stream);
}

ProcessDrawing::Stream& ProcessDrawing::streamOf(u32 number) {
  Stream& stream = streams_[number];
  stream.number = number;
  return stream;
}

Heading ProcessDrawing::groupOf(const Stream& stream, u64 part, std::string name) const {
  return {{number_, u64{stream.device} + 1, part},
          std::move(name),
          fmt::format("NPU {} of {}", stream.device, name_)};
}

TrackId ProcessDrawing::trackOf(const Stream& stream) {
  return trace_->track(groupOf(stream, kStreams, fmt::format("NPU {} streams", stream.device)),
                       {{stream.number}, fmt::format("Stream {}", stream.number)});
}

StepId ProcessDrawing::advance(Actor& actor, Ticks length) {
  return actor.step = trace_->steps().add(length, actor.step);
}

SliceId ProcessDrawing::drawOnThread(u32 thread, Label label) {
  const TrackId track =
      trace_->track({{number_}, "Host " + name_}, {{thread}, fmt::format("Thread {}", thread)});
  const StackId stack = label.stack;
  Thread& state = threads_[thread];
  state.slice = trace_->add(track, advance(state, 1), std::move(label));
  state.call = kNoSlice;
  movedThreads_.insert(thread);
  canvas_->markers.offer(stack, state.slice, Markers::Fit::Call);
  return state.slice;
}

void ProcessDrawing::on(const HostCall& call) {
  Args args;
  args.add("device", call.device);
  if (call.stream != 0) args.add("stream", call.stream);
  caller_ = call.thread;
  const SliceId slice = drawOnThread(caller_, {call.call, "call", program_->stackOf(call.stack), args});
  if (call.stream != 0) {
    streamOf(call.stream).queued.emplace_back(slice, call.device);
  } else {
    threads_[caller_].call = slice;
    threads_[caller_].device = call.device;
    threads_[caller_].described = false;
  }
}

// The first chunk that comes from the call under way gives it its arguments.
SliceId ProcessDrawing::drawOnHost(Label label) {
  Thread& thread = threads_[caller_];
  if (!awaitsArguments(thread, label.stack)) return drawOnThread(caller_, std::move(label));
  trace_->label(thread.call).args.append(label.args);
  thread.described = true;
  return thread.call;
}

bool ProcessDrawing::awaitsArguments(const Thread& thread, StackId stack) const {
  return thread.call != kNoSlice && !thread.described && trace_->label(thread.call).stack == stack;
}

void ProcessDrawing::noteBytes(SliceId slice, std::initializer_list<u64> addresses, u64 size) {
  for (const u64 address : addresses)
    canvas_->markers.offerBytes(trace_->label(slice).stack, slice, address, size);
}

// Its call has waited for the other ranks, whose threads may have made calls since.
void ProcessDrawing::on(const Communicator& member) {
  labels_.learn(member);
  Label label = labels_.of(member);
  for (const auto& [number, thread] : threads_) {
    if (thread.device == member.device && awaitsArguments(thread, label.stack)) caller_ = number;
  }
  drawOnHost(std::move(label));
}

void ProcessDrawing::on(const RecordingWindow& window) {
  drawOnThread(caller_, labels_.of(window));
  if (window.open) {
    windowOpened_ = threads_[caller_].step;
    return;
  }
  for (auto& [number, stream] : streams_) {
    drawBareTask(stream);
    stream.queued.clear();
    stream.operation = kNoSlice;
  }
}

void ProcessDrawing::on(const TaskBegin& begin) {
  Stream& stream = streamOf(begin.stream);
  drawBareTask(stream);
  ++stream.tasks;
  stream.operation = kNoSlice;
  stream.connection = 0;
  if (begin.callRecorded && !stream.queued.empty()) {
    std::tie(stream.starting, stream.device) = stream.queued.front();
    stream.queued.pop_front();
  } else {
    stream.starting = kNoSlice;
    trace_->steps().order(windowOpened_, advance(stream, 0));
  }
}

// A task with no chunks, such as a callback, is named after its call.
void ProcessDrawing::drawBareTask(Stream& stream) {
  if (!stream.starting) return;
  if (*stream.starting == kNoSlice) {
    drawOnStream(stream, {"task queued before recording", "task"});
  } else {
    const Label& call = trace_->label(*stream.starting);
    drawOnStream(stream, {call.name, "task", call.stack});
  }
}

SliceId ProcessDrawing::drawOnStream(Stream& stream, Label label) {
  if (synchronous_) stream.starting = drawOnThread(caller_, {label.name, "call", label.stack});
  const StepId step = advance(stream, 1);
  if (synchronous_) trace_->steps().order(step, advance(threads_[caller_], 0));
  if (stream.operation != kNoSlice) {
    trace_->stretch(stream.slice, step);
    trace_->stretch(stream.operation, step);
    return trace_->add(stream.plane, step, std::move(label));
  }
  const StackId stack = label.stack;
  stream.slice = trace_->add(trackOf(stream), step, std::move(label));
  canvas_->markers.offer(stack, stream.slice, Markers::Fit::Task);
  if (const SliceId call = std::exchange(stream.starting, std::nullopt).value_or(kNoSlice); call != kNoSlice)
    trace_->connect(call, stream.slice, Trace::kHostToDevice);
  return stream.slice;
}

SliceId ProcessDrawing::drawWork(u32 stream, Label label) {
  return stream == 0 ? drawOnThread(caller_, std::move(label))
                     : drawOnStream(streamOf(stream), std::move(label));
}

void ProcessDrawing::on(const HostTransfer& transfer) {
  const SliceId slice = transfer.stream == 0 ? drawOnHost(labels_.of(transfer))
                                             : drawOnStream(streamOf(transfer.stream), labels_.of(transfer));
  noteBytes(slice, {transfer.dst, transfer.src, transfer.pinnedDst, transfer.pinnedSrc}, transfer.size);
}

void ProcessDrawing::on(const Stuck& stuck) {
  drawBareTask(streamOf(stuck.stream));
  const SliceId slice = drawWork(stuck.stream, labels_.of(stuck));
  canvas_->markers.offer(trace_->label(slice).stack, slice, Markers::Fit::Exact);
}

void ProcessDrawing::on(const TaskRecord& task) {
  const SliceId slice = drawWork(task.stream, labels_.of(task, {task.stream, streamOf(task.stream).tasks}));
  noteBytes(slice, {task.dst, task.src}, task.size);
  if (task.notify.turn == 0) return;
  const Canvas::NotifyKey notify = {task.notify.scope, task.notify.id, task.notify.turn};
  if (task.signals()) canvas_->notifyRecords.try_emplace(notify, slice);
  if (task.waits()) canvas_->notifyWaits.emplace_back(notify, slice);
}

// The stream shows the call. The operation and its tasks go on tracks of their group.
void ProcessDrawing::on(const Collective& collective) {
  Stream& stream = streamOf(collective.stream);
  const SliceId call = std::exchange(stream.starting, std::nullopt).value_or(kNoSlice);
  Label label = labels_.of(collective);
  if (stream.operation == kNoSlice) {
    drawOnStream(stream, {collective.call, "task", label.stack, Args().add("operation", label.name)});
  } else {
    trace_->stretch(stream.slice, advance(stream, 1));
  }
  const Heading group = groupOf(stream, kCommunication, "Communication");
  const std::string title = fmt::format("Group {} Communication", labels_.nameOfGroup(collective.group));
  const TrackId operations = trace_->track(group, {{stream.number, collective.group, 0}, title});
  stream.plane = trace_->track(group, {{stream.number, collective.group, 1}, "Plane 0"});
  stream.operation = trace_->add(operations, stream.step, std::move(label));
  if (call != kNoSlice) stream.connection = trace_->connect(call, stream.operation, Trace::kHostToDevice);
  trace_->label(stream.operation).args.add("connection_id", stream.connection);
}

std::unique_ptr<LaunchReader> ProcessDrawing::open(const WalkedLaunch& launch, const LaunchBegin& begin) {
  Stream& stream = streamOf(begin.stream);
  stream.device = begin.device;
  const SliceId kernel = drawOnStream(stream, labels_.of(begin, launch.id.number));
  canvas_->markers.noteLaunch(launch.id, kernel);
  const std::string cores = fmt::format("NPU {} cores, stream {}", stream.device, stream.number);
  return std::make_unique<LaunchDrawing>(
      *canvas_, launch, begin.kernel,
      LaunchDrawing::Frame{kernel, stream.step, groupOf(stream, kFirstCores + stream.number, cores)});
}

ProcessDrawing::Actor& ProcessDrawing::actorOf(const OrderEdge& edge) {
  if (edge.stream != 0) return streamOf(edge.stream);
  movedThreads_.insert(edge.thread);
  return threads_[edge.thread];
}

// On a thread it lies inside the call that is under way, which then lasts until the wait is over.
SliceId ProcessDrawing::drawEdge(const OrderEdge& edge, std::string_view name, std::string_view object) {
  Label label{name, "sync", kNoStack, Args().add(object, edge.object)};
  if (edge.stream != 0) {
    Stream& stream = streamOf(edge.stream);
    if (const SliceId call = stream.starting.value_or(kNoSlice); call != kNoSlice)
      label.stack = trace_->label(call).stack;
    return drawOnStream(stream, std::move(label));
  }
  Thread& thread = threads_[caller_ = edge.thread];
  const SliceId call = thread.call;
  const SliceId slice = drawOnThread(edge.thread, std::move(label));
  thread.call = call;
  if (call != kNoSlice) trace_->stretch(call, thread.step);
  return slice;
}

void ProcessDrawing::on(const OrderEdge& edge) {
  Precedence& steps = trace_->steps();
  switch (edge.op) {
    case OrderOp::RecordEvent: events_[edge.object] = drawEdge(edge, "record event", "event"); break;
    case OrderOp::AwaitEvent: {
      const SliceId wait = drawEdge(edge, "wait for event", "event");
      if (events_.contains(edge.object)) trace_->connect(events_[edge.object], wait, "event");
      break;
    }
    case OrderOp::ForgetEvent: events_.erase(edge.object); break;
    case OrderOp::AwaitStream: {
      Stream& awaited = streamOf(edge.object);
      drawBareTask(awaited);
      if (const SliceId last = awaited.slice; last != kNoSlice)
        trace_->connect(last, drawEdge(edge, "wait for stream", "stream"), "stream");
      break;
    }
    case OrderOp::AwaitThread: {
      threads_[edge.object].call = kNoSlice;
      const StepId awaited = threads_[edge.object].step;
      steps.order(awaited, advance(actorOf(edge), 0));
      break;
    }
    case OrderOp::Release: break;
    case OrderOp::Acquire:  // drawn after all that has happened, which covers what was released
    case OrderOp::AwaitThreads:
      allThreads_ = steps.add(0, allThreads_);
      for (const u32 thread : std::exchange(movedThreads_, {}))
        steps.order(threads_[thread].step, allThreads_);
      steps.order(allThreads_, advance(actorOf(edge), 0));
      break;
    case OrderOp::TellProcesses:
    case OrderOp::AwaitProcesses: canvas_->turns[edge.object][edge.turn] = advance(actorOf(edge), 0); break;
    case OrderOp::DeviceTurn: break;
  }
}

}  // namespace npusan::timeline
