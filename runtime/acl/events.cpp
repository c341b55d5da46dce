// ACL's events. A wait binds to a record when it is queued.
#include "runtime/acl/event_record.h"
#include "runtime/acl/graphs.h"

using namespace npusan;
using namespace npusan::model;

namespace {

// Each record of a Plain or Ex event stands alone. One from aclrtCreateEventWithFlag is a bit on the device:
// a wait may be queued before its record, and ends at the first record since the last reset.
enum class EventKind : u8 { Plain, Bit, Ex };

struct Event {
  EventKind kind;
  u32 flags;
  std::shared_ptr<EventRecord> latest;
  std::shared_ptr<EventRecord> setter;  // of a bit that no reset has been queued for
  bool reset = false;                   // after the latest record
  bool recordedOutsideGraphs = false;

  bool waitable() const { return (flags & (ACL_EVENT_SYNC | ACL_EVENT_EXTERNAL)) != 0; }
  // It ties a graph to tasks outside it.
  bool external() const { return flags == ACL_EVENT_EXTERNAL; }
  bool recorded() const { return latest && latest->stream != nullptr; }
  void renew() {
    latest = std::make_shared<EventRecord>();
    reset = false;
  }
};
using Events = Handles<std::shared_ptr<Event>>;

std::shared_ptr<Event> findEvent(Checks& checks, aclrtEvent eventHandle) {
  const auto* event = checks.find<std::shared_ptr<Event>>(eventHandle, "the event");
  return event != nullptr ? *event : nullptr;
}

// One that the host may ask about.
std::shared_ptr<Event> findUncapturedEvent(Checks& checks, aclrtEvent eventHandle) {
  std::shared_ptr<Event> event = findEvent(checks, eventHandle);
  const bool captured = event && isCaptured(event.get());
  return checks.require(!captured, ACL_ERROR_RT_EVENT_CAPTURED,
                        "the event was recorded in a capture that is still open")
             ? event
             : nullptr;
}

bool isWaitable(Checks& checks, const Event& event) {
  return checks.require(event.waitable(), ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                        "the event was created without ACL_EVENT_SYNC");
}

bool suitsStream(Checks& checks, const Event& event, const Stream& stream) {
  return checks.require(!isCaptured(&stream) || event.kind == EventKind::Ex || event.external(),
                        ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                        "a capture takes only external events, and those from aclrtCreateEventExWithFlag");
}

aclError createEvent(const char* name, aclrtEvent* eventHandle, EventKind kind, uint32_t flags) {
  const Process::Locked lock = Process::lock();
  Checks checks(name);
  if (!checks.require(flags != 0, ACL_ERROR_RT_PARAM_INVALID, "no flag is given") ||
      checks.context() == nullptr)
    return checks.error();
  return checks.give(eventHandle, Events::add(std::make_shared<Event>(kind, flags)));
}

void postSignalUse(const Origin& origin, SignalOp op, const EventRecord& record) {
  Process::lock()->recording().post(Level::task,
                                    SignalUse{origin.call, op, origin.stream->id, record.id, origin.stack});
}

Task recordTask(Event& event, Stream& stream) {
  if (!event.latest || event.recorded()) event.renew();
  event.latest->stream = &stream;
  if (event.kind == EventKind::Bit && !event.setter && !event.reset) event.setter = event.latest;
  return taskThat([record = event.latest](const Origin& origin) { record->reach(origin); });
}

Task waitTask(Event& event) {
  if (!event.latest && event.kind == EventKind::Ex) return taskThat([](const Origin& /*origin*/) {});
  if (!event.latest || (event.reset && event.recorded())) event.renew();
  const std::shared_ptr<EventRecord> record = event.setter ? event.setter : event.latest;
  const SignalOp op = record == event.latest ? SignalOp::EventWait : SignalOp::StaleEventWait;
  const auto abandoned = std::make_shared<bool>(false);
  Task task{[record, abandoned, op, isBit = event.kind == EventKind::Bit](const Origin& origin) {
    if (!record->reached) return *abandoned;
    Process::lock()->recording().post(Level::op,
                                      OrderEdge{OrderOp::AwaitEvent, 0, origin.stream->id, record->id});
    if (isBit) postSignalUse(origin, op, *record);
    return true;
  }};
  task.awaited = [record] { return record->stream; };
  if (event.recorded()) return task;
  task.giveUp = [abandoned](const Origin& origin, StuckCause cause) {
    *abandoned = true;
    Process::lock()->reportStuck(origin, {.cause = cause});
  };
  return task;
}

// Waits that are queued already keep the record that they are bound to. The analyzer sees if it can overtake
// them.
Task resetTask(Event& event) {
  std::shared_ptr<EventRecord> cleared = std::exchange(event.setter, nullptr);
  const bool wasReset = std::exchange(event.reset, true);
  if (!cleared && !wasReset && event.kind == EventKind::Bit) cleared = event.latest;
  return taskThat([cleared](const Origin& origin) {
    if (cleared) postSignalUse(origin, SignalOp::EventReset, *cleared);
  });
}

aclError queueEventWait(const char* name, aclrtStream streamHandle, aclrtEvent eventHandle) {
  Call call(name, Call::Queues{});
  const std::shared_ptr<Event> event = findEvent(call, eventHandle);
  const StreamEntry* entry = event && isWaitable(call, *event) ? call.ownStream(streamHandle) : nullptr;
  if (entry == nullptr || !suitsStream(call, *event, *entry->stream)) return call.error();
  const bool leavesCapture = isCaptured(entry->stream) && !isCaptured(event.get()) && !event->external();
  if (!call.require(!leavesCapture || !event->recordedOutsideGraphs, ACL_ERROR_RT_CAPTURE_DEPENDENCY,
                    "the stream is being captured, and the event was recorded outside the capture") ||
      !call.require(event->kind != EventKind::Plain || (event->recorded() && !event->reset),
                    ACL_ERROR_RT_PARAM_INVALID, "the event has not been recorded"))
    return call.error();
  followCapture(event.get(), entry->stream);
  call.submit(*entry->stream, [event](Stream& /*on*/) { return waitTask(*event); });
  return ACL_SUCCESS;
}

void learnOf(Call& call, const EventRecord& record) {
  call.learn(OrderOp::AwaitEvent, record.id, {record.stream, record.tasks});
  record.stream->noteAwaited(record.tasks);
}

// An event with no record is not waited for.
aclError awaitEvent(const char* name, aclrtEvent eventHandle, int32_t milliseconds) {
  Call call(name, Call::Waits{});
  const std::shared_ptr<Event> event =
      call.isTimeLimit(milliseconds) ? findUncapturedEvent(call, eventHandle) : nullptr;
  if (!event || !event->recorded()) return call.error();
  const std::shared_ptr<EventRecord> record = event->latest;
  if (!call.wait(
          {[&record] { return record->reached.has_value(); }, record->stream, deadlineIn(milliseconds)}))
    return ACL_ERROR_RT_EVENT_SYNC_TIMEOUT;
  learnOf(call, *record);
  return ACL_SUCCESS;
}

bool isComplete(Call& call, const Event& event, bool ifUnrecorded) {
  if (!event.recorded() || event.reset) return ifUnrecorded;
  if (!event.latest->reached) call->streams().nudge(*event.latest->stream);
  if (event.latest->reached) learnOf(call, *event.latest);
  return event.latest->reached.has_value();
}

std::optional<SteadyClock::time_point> timeOf(Checks& checks, aclrtEvent eventHandle) {
  const std::shared_ptr<Event> event = findEvent(checks, eventHandle);
  if (!event ||
      !checks.require(event->recorded(), ACL_ERROR_RT_INTERNAL_ERROR, "the event has not been recorded") ||
      !checks.require(event->latest->reached.has_value(), ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID,
                      "its stream has not reached the event yet"))
    return std::nullopt;
  return event->latest->reached;
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) {
  return createEvent(__func__, event, EventKind::Plain, ACL_EVENT_SYNC);
}
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) {
  return createEvent(__func__, event, EventKind::Bit, flags);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) {
  return createEvent(__func__, event, EventKind::Ex, flags);
}

aclError aclrtDestroyEvent(aclrtEvent eventHandle) {
  if (eventHandle == nullptr) return kNothingToRelease;
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  leaveCapture(findEvent(checks, eventHandle).get());
  Events::remove(eventHandle);
  return checks.error();
}

aclError aclrtRecordEvent(aclrtEvent eventHandle, aclrtStream streamHandle) {
  Call call(__func__, Call::Queues{});
  const std::shared_ptr<Event> event = findEvent(call, eventHandle);
  const StreamEntry* entry = call.ownStream(streamHandle);
  if (!event || entry == nullptr || !suitsStream(call, *event, *entry->stream)) return call.error();
  event->recordedOutsideGraphs = !isCaptured(entry->stream);
  leaveCapture(event.get());
  if (!event->external()) followCapture(entry->stream, event.get());
  call.submit(*entry->stream, [event](Stream& on) { return recordTask(*event, on); });
  return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return queueEventWait(__func__, stream, event);
}
// The model is slower than a device, so it does not hold a program to its time limit.
aclError aclrtStreamWaitEventWithTimeout(aclrtStream stream, aclrtEvent event, int32_t /*seconds*/) {
  return queueEventWait(__func__, stream, event);
}

aclError aclrtResetEvent(aclrtEvent eventHandle, aclrtStream streamHandle) {
  Call call(__func__, Call::Queues{});
  const std::shared_ptr<Event> event = findEvent(call, eventHandle);
  const StreamEntry* entry = event && isWaitable(call, *event) ? call.ownStream(streamHandle) : nullptr;
  if (entry != nullptr &&
      call.require(event->kind != EventKind::Ex, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                   "an event from aclrtCreateEventExWithFlag cannot be reset, and need not be") &&
      suitsStream(call, *event, *entry->stream))
    call.submit(*entry->stream, [event](Stream& /*on*/) { return resetTask(*event); });
  return call.error();
}

aclError aclrtSynchronizeEvent(aclrtEvent event) { return awaitEvent(__func__, event, -1); }
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds) {
  return awaitEvent(__func__, event, milliseconds);
}

aclError aclrtQueryEvent(aclrtEvent eventHandle, aclrtEventStatus* status) {
  Call call(__func__);
  const std::shared_ptr<Event> event = findUncapturedEvent(call, eventHandle);
  if (!event || !call.require(event->kind != EventKind::Ex, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
                              "an event from aclrtCreateEventExWithFlag needs aclrtQueryEventStatus"))
    return call.error();
  return call.give(status,
                   isComplete(call, *event, true) ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY);
}

aclError aclrtQueryEventStatus(aclrtEvent eventHandle, aclrtEventRecordedStatus* status) {
  Call call(__func__);
  const std::shared_ptr<Event> event = findUncapturedEvent(call, eventHandle);
  if (!event) return call.error();
  return call.give(status, isComplete(call, *event, event->kind == EventKind::Ex)
                               ? ACL_EVENT_RECORDED_STATUS_COMPLETE
                               : ACL_EVENT_RECORDED_STATUS_NOT_READY);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent startHandle, aclrtEvent endHandle) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  const std::optional<SteadyClock::time_point> start = timeOf(checks, startHandle);
  const std::optional<SteadyClock::time_point> end = timeOf(checks, endHandle);
  if (!start || !end) return checks.error();
  return checks.give(milliseconds, std::chrono::duration<float, std::milli>(*end - *start).count());
}

aclError aclrtEventGetTimestamp(aclrtEvent event, uint64_t* microseconds) {
  const Process::Locked lock = Process::lock();
  Checks checks(__func__);
  const std::optional<SteadyClock::time_point> time = timeOf(checks, event);
  if (!time) return checks.error();
  return checks.give<uint64_t>(microseconds, time->time_since_epoch() / std::chrono::microseconds(1));
}
