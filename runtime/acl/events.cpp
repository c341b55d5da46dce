// ACL's events. A wait binds to the latest record when it is queued.
#include "runtime/acl/call.h"
#include "runtime/acl/graphs.h"
#include "runtime/acl/handles.h"

using namespace npusan;
using namespace npusan::model;

namespace {

struct EventRecord {
  EventRecord() = default;
  EventRecord(const EventRecord&) = delete;
  EventRecord& operator=(const EventRecord&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory
  ~EventRecord() {
    if (reached) Process::lock()->recording().post(Level::op, OrderEdge{OrderOp::ForgetEvent, 0, 0, id});
  }

  static inline u64 made = 0;
  u64 id = ++made;
  Stream* stream = nullptr;  // null while a wait expects a record that has not been queued
  std::optional<SteadyClock::time_point> reached;
};

struct Event {
  bool waitable;
  // From aclrtCreateEventWithFlag. It is a bit on the device, so a wait may be queued before its record.
  bool resettable;
  std::shared_ptr<EventRecord> latest;
  bool reset = false;  // after that record

  bool recorded() const { return latest && latest->stream != nullptr; }
  void renew() {
    latest = std::make_shared<EventRecord>();
    reset = false;
  }
};
using Events = Handles<std::shared_ptr<Event>>;

std::shared_ptr<Event> findEvent(aclrtEvent eventHandle) {
  const std::shared_ptr<Event>* event = Events::find(eventHandle);
  return event != nullptr ? *event : nullptr;
}

aclError createEvent(aclrtEvent* eventHandle, uint32_t flags, bool resettable) {
  const Process::Locked lock = Process::lock();
  return give(eventHandle, Events::add(std::make_shared<Event>((flags & ACL_EVENT_SYNC) != 0, resettable)));
}

Task recordTask(Event& event, Stream& stream) {
  if (!event.latest || event.recorded()) event.renew();
  event.latest->stream = &stream;
  return taskThat([record = event.latest](const Origin& origin) {
    record->reached = SteadyClock::now();
    Process::lock()->recording().post(Level::op,
                                      OrderEdge{OrderOp::RecordEvent, 0, origin.stream->id, record->id});
  });
}

Task waitTask(Event& event) {
  if (!event.latest && !event.resettable) return taskThat([](const Origin& /*origin*/) {});
  if (!event.latest || (event.reset && event.recorded())) event.renew();
  const auto abandoned = std::make_shared<bool>(false);
  Task task{[record = event.latest, abandoned](const Origin& origin) {
    if (!record->reached) return *abandoned;
    Process::lock()->recording().post(Level::op,
                                      OrderEdge{OrderOp::AwaitEvent, 0, origin.stream->id, record->id});
    return true;
  }};
  task.awaited = [record = event.latest] { return record->stream; };
  if (event.recorded()) return task;
  task.giveUp = [abandoned](const Origin& origin, StuckCause cause) {
    *abandoned = true;
    Process::lock()->reportStuck(origin, {.cause = cause});
  };
  return task;
}

// An event with no record is complete.
aclError awaitEvent(const char* name, aclrtEvent eventHandle, int32_t milliseconds) {
  Call call(name);
  const std::shared_ptr<Event> event = findEvent(eventHandle);
  if (!event) return ACL_ERROR_INVALID_PARAM;
  if (!event->recorded()) return ACL_SUCCESS;
  const std::shared_ptr<EventRecord> record = event->latest;
  if (!call.wait(
          {[&record] { return record->reached.has_value(); }, record->stream, deadlineIn(milliseconds)}))
    return ACL_ERROR_RT_EVENT_SYNC_TIMEOUT;
  call.learn(OrderOp::AwaitEvent, record->id);
  return ACL_SUCCESS;
}

template <class Status>
aclError queryEvent(const char* name, aclrtEvent eventHandle, Status* status, Status complete,
                    Status notReady) {
  Call call(name);
  const std::shared_ptr<Event> event = findEvent(eventHandle);
  if (!event) return ACL_ERROR_INVALID_PARAM;
  if (!event->recorded() || event->reset) return give(status, event->resettable ? notReady : complete);
  if (!event->latest->reached) call->streams().nudge(*event->latest->stream);
  if (!event->latest->reached) return give(status, notReady);
  call.learn(OrderOp::AwaitEvent, event->latest->id);
  return give(status, complete);
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) { return createEvent(event, ACL_EVENT_SYNC, false); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) {
  return createEvent(event, flags, true);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) {
  return createEvent(event, flags, false);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
  const Process::Locked lock = Process::lock();
  return Events::remove(event) ? ACL_SUCCESS : ACL_ERROR_INVALID_PARAM;
}

aclError aclrtRecordEvent(aclrtEvent eventHandle, aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  const std::shared_ptr<Event> event = findEvent(eventHandle);
  if (!event) return ACL_ERROR_INVALID_PARAM;
  followCapture(findStream(stream), event.get());
  return call.submit(stream, [event](Stream& on) { return recordTask(*event, on); });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent eventHandle) {
  Call call(__func__, Call::Queues{});
  const std::shared_ptr<Event> event = findEvent(eventHandle);
  if (!event || !event->waitable) return ACL_ERROR_INVALID_PARAM;
  followCapture(event.get(), findStream(stream));
  return call.submit(stream, [event](Stream& /*on*/) { return waitTask(*event); });
}

// Waits that are queued already keep the record that they are bound to.
aclError aclrtResetEvent(aclrtEvent eventHandle, aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  const std::shared_ptr<Event> event = findEvent(eventHandle);
  if (!event || !event->resettable) return ACL_ERROR_INVALID_PARAM;
  return call.submit(stream, [event](Stream& /*on*/) {
    event->reset = true;
    return taskThat([](const Origin& /*origin*/) {});
  });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) { return awaitEvent(__func__, event, -1); }
aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t milliseconds) {
  return awaitEvent(__func__, event, milliseconds);
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return queryEvent(__func__, event, status, ACL_EVENT_STATUS_COMPLETE, ACL_EVENT_STATUS_NOT_READY);
}
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return queryEvent(__func__, event, status, ACL_EVENT_RECORDED_STATUS_COMPLETE,
                    ACL_EVENT_RECORDED_STATUS_NOT_READY);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent startHandle, aclrtEvent endHandle) {
  const Process::Locked lock = Process::lock();
  const std::shared_ptr<Event> start = findEvent(startHandle);
  const std::shared_ptr<Event> end = findEvent(endHandle);
  if (!start || !end || !start->recorded() || !end->recorded()) return ACL_ERROR_INVALID_PARAM;
  if (!start->latest->reached || !end->latest->reached) return ACL_ERROR_RT_EVENT_NOT_COMPLETE;
  return give(
      milliseconds,
      std::chrono::duration<float, std::milli>(*end->latest->reached - *start->latest->reached).count());
}
