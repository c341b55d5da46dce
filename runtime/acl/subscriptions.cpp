// Callbacks that run on a thread of the program's own, which subscribes to streams and asks for their
// callbacks.
#include <pthread.h>

#include "runtime/acl/call.h"
#include "runtime/acl/event_record.h"

using namespace npusan;
using namespace npusan::model;

namespace {

struct QueuedCallback {
  aclrtCallback function;
  void* arguments;
  bool holdsUpStream;
  std::shared_ptr<void> changesPinnedMemory =
      Process::lock()->pinned().expectChange(nullptr, "aclrtLaunchCallback");
  EventRecord start;
};

struct Subscriber {
  std::set<aclrtStream> streams;
  std::deque<std::shared_ptr<QueuedCallback>> due;
};

// By pthread_t. Guarded by the process's lock.
std::map<u64, Subscriber>& subscribers() {
  static auto& all = *new std::map<u64, Subscriber>;  // outlives the program's destructors
  return all;
}

Task callbackTask(u64 thread, const std::shared_ptr<QueuedCallback>& callback) {
  return {
      [thread, callback](const Origin& origin) {
        if (!callback->start.reached) {
          callback->start.stream = origin.stream;
          callback->start.reach(origin);
          subscribers()[thread].due.push_back(callback);
        }
        return !callback->holdsUpStream;
      },
      [callback](const Origin& origin, StuckCause /*cause*/) {
        if (!std::exchange(callback->holdsUpStream, false)) return;
        Process::lock()->fail(
            fmt::format("a callback on stream {} was given up: no aclrtProcessReport has run it to its end",
                        origin.stream->id),
            true);
      }};
}

void runCallback(std::shared_ptr<QueuedCallback> callback) {
  Call("aclrtProcessReport").learn(OrderOp::AwaitEvent, callback->start.id);
  callback->function(callback->arguments);
  const Call call("aclrtProcessReport", Call::Queues{});
  if (std::exchange(callback->holdsUpStream, false)) {
    call->threads().tellProcesses();
    call->recording().post(Level::op,
                           OrderEdge{OrderOp::AwaitThread, 0, callback->start.stream->id, thisThread.number});
  }
  callback->changesPinnedMemory.reset();
  callback.reset();
  call->streams().wake();
}

}  // namespace

aclError aclrtSubscribeReport(uint64_t thread, aclrtStream streamHandle) {
  Call call(__func__);
  StreamEntry* entry = call.stream(streamHandle);
  if (entry == nullptr ||
      !call.require(!entry->hasHostFunctions, ACL_ERROR_RT_STREAM_SUBSCRIBE,
                    "the stream has been given to aclrtLaunchHostFunc") ||
      !call.require(!entry->subscriber, ACL_ERROR_RT_STREAM_SUBSCRIBE,
                    "a thread has subscribed to the stream already"))
    return call.error();
  entry->subscriber = thread;
  subscribers()[thread].streams.insert(streamHandle);
  call->streams().wake();
  return ACL_SUCCESS;
}

aclError aclrtUnSubscribeReport(uint64_t thread, aclrtStream streamHandle) {
  Call call(__func__);
  StreamEntry* entry = call.stream(streamHandle);
  if (entry == nullptr || !call.require(entry->subscriber == thread, ACL_ERROR_RT_STREAM_SUBSCRIBE,
                                        "that thread has not subscribed to the stream"))
    return call.error();
  entry->subscriber.reset();
  subscribers()[thread].streams.erase(streamHandle);
  call->streams().wake();
  return ACL_SUCCESS;
}

aclError aclrtLaunchCallback(aclrtCallback function, void* arguments, aclrtCallbackBlockType type,
                             aclrtStream streamHandle) {
  Call call(__func__, Call::Queues{});
  const StreamEntry* entry =
      call.require(function != nullptr, ACL_ERROR_RT_PARAM_INVALID, "the function is null")
          ? call.ownStream(streamHandle)
          : nullptr;
  if (entry == nullptr || !call.require(entry->subscriber.has_value(), ACL_ERROR_RT_STREAM_NO_CB_REG,
                                        "no thread has subscribed to the stream with aclrtSubscribeReport"))
    return call.error();
  call.submit(*entry->stream, [=, thread = *entry->subscriber](Stream& /*stream*/) {
    return callbackTask(thread,
                        std::make_shared<QueuedCallback>(function, arguments, type == ACL_CALLBACK_BLOCK));
  });
  return ACL_SUCCESS;
}

// A thread calls this in a loop that starts before it is subscribed, so neither that nor a time-out is a
// finding.
aclError aclrtProcessReport(int32_t milliseconds) {
  std::deque<std::shared_ptr<QueuedCallback>> due;
  {
    Process::Locked process = Process::lock();
    Checks checks(__func__);
    if (!checks.isTimeLimit(milliseconds)) return checks.error();
    Subscriber& self = subscribers()[pthread_self()];
    const auto done = [&self] { return !self.due.empty() || self.streams.empty(); };
    process->streams().wait(process.lock(), {done, nullptr, deadlineIn(milliseconds)});
    if (self.due.empty())
      return self.streams.empty() ? ACL_ERROR_RT_THREAD_SUBSCRIBE : ACL_ERROR_RT_REPORT_TIMEOUT;
    due.swap(self.due);
  }
  for (std::shared_ptr<QueuedCallback>& callback : due) runCallback(std::move(callback));
  return ACL_SUCCESS;
}
