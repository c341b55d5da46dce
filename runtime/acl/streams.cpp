// ACL's streams and host callbacks.
#include <thread>

#include "runtime/acl/call.h"
#include "runtime/acl/handles.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// So that the order of tasks repeats, the host gives a callback this long to return.
constexpr int32_t kCallbackMilliseconds = 200;

// It runs on a thread of its own, as it may wait for the thread that queued it.
class Callback : public std::enable_shared_from_this<Callback> {
 public:
  Callback(aclrtHostFunc function, void* arguments) : function_(function), arguments_(arguments) {}

  bool advance(const Origin& origin) {
    if (!std::exchange(started_, true)) start(*origin.stream);
    return returned_;
  }

 private:
  void start(Stream& stream) {
    const Process::Locked process = Process::lock();
    if (stream.callbackThread == 0) stream.callbackThread = process->threads().newNumber();
    process->recording().post(Level::op,
                              OrderEdge{OrderOp::AwaitStream, stream.callbackThread, 0, stream.id});
    std::thread([self = shared_from_this(), number = stream.callbackThread, id = stream.id]() mutable {
      thisThread.number = number;
      self->function_(self->arguments_);
      thisThread.inUnseenCode = !thisThread.hasRunSeenCode;
      const Process::Locked process = Process::lock();
      self->finish(process, id);
      self.reset();
    }).detach();
  }

  void finish(const Process::Locked& process, u32 stream) {
    process->threads().enter();
    process->threads().tellProcesses();
    process->recording().post(Level::op, OrderEdge{OrderOp::AwaitThread, 0, stream, thisThread.number});
    changesPinnedMemory_.reset();
    returned_ = true;
    process->streams().wake();
    process->streams().stir();
    process->channel().flush();
  }

  aclrtHostFunc function_;
  void* arguments_;
  std::shared_ptr<void> changesPinnedMemory_ =
      Process::lock()->pinned().expectChange(nullptr, "aclrtLaunchHostFunc");
  bool started_ = false;
  bool returned_ = false;
};

aclError awaitStream(const char* name, aclrtStream streamHandle, int32_t milliseconds) {
  Call call(name);
  Stream* stream = findStream(streamHandle);
  return stream != nullptr ? call.synchronise(*stream, milliseconds) : ACL_ERROR_INVALID_PARAM;
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* streamHandle) {
  const Call call(__func__);
  if (streamHandle == nullptr) return ACL_ERROR_INVALID_PARAM;
  AclContext& context = currentContext();
  Stream* stream = context.streams.emplace_back(&call->streams().create(context.device));
  return give(streamHandle, Handles<StreamEntry>::add({stream, &context}));
}

aclError aclrtCreateStreamWithConfig(aclrtStream* streamHandle, uint32_t /*priority*/, uint32_t /*flags*/) {
  return aclrtCreateStream(streamHandle);
}

aclError aclrtDestroyStream(aclrtStream streamHandle) {
  Call call(__func__);
  const StreamEntry* live = Handles<StreamEntry>::find(streamHandle);
  if (live == nullptr) return ACL_ERROR_INVALID_PARAM;
  Stream* stream = live->stream;
  AclContext* context = live->context;
  Handles<StreamEntry>::remove(streamHandle);
  call.synchronise(*stream);
  std::erase(context->streams, stream);
  call->streams().destroy(*stream);
  return ACL_SUCCESS;
}

aclError aclrtStreamGetId(aclrtStream streamHandle, int32_t* id) {
  const Process::Locked lock = Process::lock();
  const Stream* stream = findStream(streamHandle);
  return stream != nullptr ? give(id, static_cast<int32_t>(stream->id)) : ACL_ERROR_INVALID_PARAM;
}

// None of the attributes changes what a task reads or writes, or its order.
aclError aclrtSetStreamAttribute(aclrtStream streamHandle, aclrtStreamAttr attribute,
                                 aclrtStreamAttrValue* value) {
  Call call(__func__);
  StreamEntry* entry = Handles<StreamEntry>::find(streamHandle);
  if (entry != nullptr && call.given(value, "the value")) entry->attributes[attribute] = *value;
  return entry != nullptr ? call.error() : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtGetStreamAttribute(aclrtStream streamHandle, aclrtStreamAttr attribute,
                                 aclrtStreamAttrValue* value) {
  Call call(__func__);
  StreamEntry* entry = Handles<StreamEntry>::find(streamHandle);
  return entry != nullptr ? call.give(value, entry->attributes[attribute]) : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtSetStreamFailureMode(aclrtStream streamHandle, uint64_t mode) {
  aclrtStreamAttrValue value{.failureMode = mode};
  return aclrtSetStreamAttribute(streamHandle, ACL_STREAM_ATTR_FAILURE_MODE, &value);
}

aclError aclrtSynchronizeStream(aclrtStream streamHandle) { return awaitStream(__func__, streamHandle, -1); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream streamHandle, int32_t milliseconds) {
  return awaitStream(__func__, streamHandle, milliseconds);
}

aclError aclrtStreamQuery(aclrtStream streamHandle, aclrtStreamStatus* status) {
  Call call(__func__);
  Stream* stream = findStream(streamHandle);
  if (stream == nullptr) return ACL_ERROR_INVALID_PARAM;
  call->streams().nudge(*stream);
  if (!stream->queue.empty()) return give(status, ACL_STREAM_STATUS_NOT_READY);
  call.learn(OrderOp::AwaitStream, stream->id);
  return give(status, ACL_STREAM_STATUS_COMPLETE);
}

aclError aclrtLaunchHostFunc(aclrtStream streamHandle, aclrtHostFunc function, void* arguments) {
  Call call(__func__, Call::Queues{});
  if (function == nullptr) return ACL_ERROR_INVALID_PARAM;
  const aclError error = call.submit(streamHandle, [=](Stream& /*stream*/) {
    return Task{[callback = std::make_shared<Callback>(function, arguments)](const Origin& origin) {
      return callback->advance(origin);
    }};
  });
  if (error != ACL_SUCCESS) return error;
  call->streams().stir();
  const Stream& stream = *findStream(streamHandle);
  if (stream.queue.size() == 1 && stream.queue.front().begun) {
    const auto returned = [&stream, queued = stream.submitted()] { return stream.finished >= queued; };
    call.wait({returned, nullptr, deadlineIn(kCallbackMilliseconds)});
  }
  return ACL_SUCCESS;
}
