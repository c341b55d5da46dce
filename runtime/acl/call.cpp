#include "runtime/acl/call.h"

#include "runtime/acl/graphs.h"

namespace npusan::model {

Call::Call(const char* name) : Call(name, Queues{}) {
  process_->recording().post(Level::api,
                             HostCall{this->name(), thisThread.number, currentDevice(), 0, hostStack()});
}

Call::Call(const char* name, Queues /*unused*/)
    : Checks(name), process_((HostThreads::awaitStart(), Process::lock())) {
  process_->recording().noteCurrentTest();
  process_->threads().enter();
}

Call::Call(const char* name, Waits /*unused*/) : Call(name) {
  if (thisThread.inUnseenCode && process_->recording().wants(Level::op) && !Process::Locked::nested())
    process_->lateWaits().hold(process_.lock());
}

// NOLINTNEXTLINE(bugprone-exception-escape): the callers are C functions, which could not catch it
Call::~Call() {
  process_->streams().stir();
  process_->streams().pace(process_.lock());
  process_->channel().flush();
}

aclError Call::submit(aclrtStream handle, const TaskMaker& make) {
  if (const StreamEntry* entry = ownStream(handle)) submit(*entry->stream, make);
  return error();
}

void Call::submit(Stream& stream, const TaskMaker& make) {
  Origin origin{name(), hostStack(), &stream};
  if (!capture(origin, make)) submit(make(stream), std::move(origin));
}

void Call::submit(Task task, Origin origin) {
  const Stream& stream = *origin.stream;
  process_->recording().post(
      Level::api, HostCall{origin.call, thisThread.number, stream.device, stream.id, origin.stack});
  origin.window = process_->recording().window();
  process_->streams().submit(std::move(task), std::move(origin));
}

bool Call::wait(const StreamSet::Wait& wait) {
  if (wait.wanted == nullptr) process_->pinned().endWatches(name(), {});
  return process_->streams().wait(process_.lock(), wait);
}

aclError Call::synchronise(Stream& stream, int32_t milliseconds) {
  const u64 queued = stream.submitted();
  const auto done = [&stream, queued] { return stream.finished >= queued; };
  if (!wait({done, &stream, deadlineIn(milliseconds)})) return ACL_ERROR_RT_STREAM_SYNC_TIMEOUT;
  learn(OrderOp::AwaitStream, stream.id, {&stream, stream.finished});
  stream.noteAwaited(queued);
  return keepError(process_->device(stream.device).takeError());
}

aclError Call::synchronise(const AclContext& context, int32_t milliseconds) {
  const u32 device = context.device;
  aclError error = ACL_SUCCESS;
  // Another thread may change the context during the waits. The newest stream is the likeliest
  // consumer, and under the late schedule it then runs first.
  std::vector<Stream*> streams;
  streams.reserve(context.streams.size());
  for (aclrtStream handle : context.streams) streams.push_back(Handles<StreamEntry>::find(handle)->stream);
  if (!std::ranges::all_of(streams, [this](const Stream* stream) { return isUncaptured(*this, *stream); }))
    return this->error();
  for (; !streams.empty(); streams.pop_back()) {
    if (const aclError outcome = synchronise(*streams.back(), milliseconds); outcome != ACL_SUCCESS)
      error = outcome;
  }
  return error != ACL_SUCCESS ? error : keepError(process_->device(device).takeError());
}

void Call::retire(Stream& stream) {
  synchronise(stream);
  process_->streams().destroy(stream);
}

void Call::learn(OrderOp op, u64 object, StreamPoint awaited) {
  process_->pinned().endWatches(name(), awaited);
  process_->threads().follow(op, object);
  process_->threads().tellProcesses();
}

SteadyClock::time_point deadlineIn(int32_t milliseconds) {
  return milliseconds < 0 ? SteadyClock::time_point::max()
                          : SteadyClock::now() + std::chrono::milliseconds(milliseconds);
}

}  // namespace npusan::model
