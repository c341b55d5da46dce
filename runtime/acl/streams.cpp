// ACL's streams and host callbacks.
#include <thread>

#include "recorder/chip/platform_figures.h"
#include "runtime/acl/graphs.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// So that the order of tasks repeats, the host gives a callback this long to return.
constexpr int32_t kCallbackMilliseconds = 200;

// It runs on a thread of its own, as it may wait for the thread that queued it.
class Callback : public std::enable_shared_from_this<Callback> {
 public:
  Callback(aclrtHostFunc function, void* arguments, AclContext* context)
      : function_(function), arguments_(arguments), context_(context) {}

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
      chooseContext(self->context_);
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
  AclContext* context_;
  std::shared_ptr<void> changesPinnedMemory_ =
      Process::lock()->pinned().expectChange(nullptr, "aclrtLaunchHostFunc");
  bool started_ = false;
  bool returned_ = false;
};

// One that the host may wait for or ask about.
Stream* findUncapturedStream(Checks& checks, aclrtStream streamHandle) {
  const StreamEntry* entry = checks.stream(streamHandle);
  return entry != nullptr && isUncaptured(checks, *entry->stream) ? entry->stream : nullptr;
}

aclError awaitStream(const char* name, aclrtStream streamHandle, int32_t milliseconds) {
  Call call(name, Call::Waits{});
  Stream* stream = call.isTimeLimit(milliseconds) ? findUncapturedStream(call, streamHandle) : nullptr;
  return stream != nullptr ? call.synchronise(*stream, milliseconds) : call.error();
}

aclError createStream(const char* name, aclrtStream* streamHandle) {
  Call call(name);
  AclContext* context = call.hasPlaceFor(streamHandle) ? call.context() : nullptr;
  if (context == nullptr) return call.error();
  *streamHandle = openStream(*context);
  call.require(*streamHandle != nullptr, ACL_ERROR_RT_NO_STREAM_RESOURCE,
               "the device has all of its {} streams in use",
               platformFiguresOf(call->device(context->device).soc->chip).maxStreams);
  return call.error();
}

// Null if it cannot be.
Stream* closeOwnStream(Checks& checks, aclrtStream streamHandle) {
  const StreamEntry* entry = checks.ownStream(streamHandle);
  return entry != nullptr && isUncaptured(checks, *entry->stream) ? &closeStream(streamHandle) : nullptr;
}

// None of the attributes changes what a task reads or writes, or its order.
aclError setStreamAttribute(const char* name, aclrtStream streamHandle, aclrtStreamAttr attribute,
                            const aclrtStreamAttrValue* value) {
  Call call(name);
  StreamEntry* entry = call.given(value, "the value") ? call.stream(streamHandle) : nullptr;
  if (entry != nullptr) entry->attributes[attribute] = *value;
  return call.error();
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* streamHandle) { return createStream(__func__, streamHandle); }
aclError aclrtCreateStreamWithConfig(aclrtStream* streamHandle, uint32_t /*priority*/, uint32_t /*flags*/) {
  return createStream(__func__, streamHandle);
}

aclError aclrtDestroyStream(aclrtStream streamHandle) {
  if (streamHandle == nullptr) return kNothingToRelease;
  Call call(__func__, Call::Waits{});
  if (Stream* stream = closeOwnStream(call, streamHandle)) call.retire(*stream);
  return call.error();
}

aclError aclrtDestroyStreamForce(aclrtStream streamHandle) {
  if (streamHandle == nullptr) return kNothingToRelease;
  Call call(__func__);
  Stream* stream = closeOwnStream(call, streamHandle);
  if (stream == nullptr) return call.error();
  if (stream->awaited < stream->submitted()) {
    call->fail(
        "aclrtDestroyStreamForce may drop tasks that the host has not waited for, and the model runs them",
        true);
    call->streams().runAll();
  }
  if (stream->queue.empty()) call.retire(*stream);
  return ACL_SUCCESS;
}

aclError aclrtStreamGetId(aclrtStream streamHandle, int32_t* id) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  const StreamEntry* entry =
      streamHandle != nullptr ? checks.find<StreamEntry>(streamHandle, "the stream") : checks.stream(nullptr);
  return entry != nullptr ? checks.give(id, static_cast<int32_t>(entry->stream->id)) : checks.error();
}

aclError aclrtSetStreamAttribute(aclrtStream streamHandle, aclrtStreamAttr attribute,
                                 aclrtStreamAttrValue* value) {
  return setStreamAttribute(__func__, streamHandle, attribute, value);
}

aclError aclrtSetStreamFailureMode(aclrtStream streamHandle, uint64_t mode) {
  const aclrtStreamAttrValue value{.failureMode = mode};
  return setStreamAttribute(__func__, streamHandle, ACL_STREAM_ATTR_FAILURE_MODE, &value);
}

aclError aclrtGetStreamAttribute(aclrtStream streamHandle, aclrtStreamAttr attribute,
                                 aclrtStreamAttrValue* value) {
  Call call(__func__);
  StreamEntry* entry = call.stream(streamHandle);
  return entry != nullptr ? call.give(value, entry->attributes[attribute]) : call.error();
}

aclError aclrtSynchronizeStream(aclrtStream streamHandle) { return awaitStream(__func__, streamHandle, -1); }
aclError aclrtSynchronizeStreamWithTimeout(aclrtStream streamHandle, int32_t milliseconds) {
  return awaitStream(__func__, streamHandle, milliseconds);
}

aclError aclrtStreamQuery(aclrtStream streamHandle, aclrtStreamStatus* status) {
  Call call(__func__);
  Stream* stream = findUncapturedStream(call, streamHandle);
  if (stream == nullptr) return call.error();
  call->streams().nudge(*stream);
  if (!stream->queue.empty()) return call.give(status, ACL_STREAM_STATUS_NOT_READY);
  call.learn(OrderOp::AwaitStream, stream->id, {stream, stream->finished});
  stream->noteAwaited(stream->finished);
  return call.give(status, ACL_STREAM_STATUS_COMPLETE);
}

aclError aclrtLaunchHostFunc(aclrtStream streamHandle, aclrtHostFunc function, void* arguments) {
  Call call(__func__, Call::Queues{});
  StreamEntry* entry = call.require(function != nullptr, ACL_ERROR_RT_PARAM_INVALID, "the function is null")
                           ? call.ownStream(streamHandle)
                           : nullptr;
  if (entry == nullptr || !call.require(!entry->subscriber, ACL_ERROR_RT_STREAM_SUBSCRIBE,
                                        "a thread has subscribed to the stream's callbacks"))
    return call.error();
  entry->hasHostFunctions = true;
  Stream& stream = *entry->stream;
  call.submit(stream, [function, arguments, context = entry->context](Stream& /*stream*/) {
    return Task{[callback = std::make_shared<Callback>(function, arguments, context)](const Origin& origin) {
      return callback->advance(origin);
    }};
  });
  call->streams().stir();
  if (stream.queue.size() == 1 && stream.queue.front().begun) {
    const auto returned = [&stream, queued = stream.submitted()] { return stream.finished >= queued; };
    call.wait({returned, nullptr, deadlineIn(kCallbackMilliseconds)});
  }
  return ACL_SUCCESS;
}
