// A point in a stream that others can wait for.
#pragma once

#include "runtime/process/process.h"

namespace npusan::model {

// Guarded by the process's lock.
struct EventRecord {
  EventRecord() = default;
  EventRecord(const EventRecord&) = delete;
  EventRecord& operator=(const EventRecord&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape): only for want of memory
  ~EventRecord() {
    if (reached) Process::lock()->recording().post(Level::op, OrderEdge{OrderOp::ForgetEvent, 0, 0, id});
  }

  // By the task that `origin` has queued.
  void reach(const Origin& origin) {
    reached = SteadyClock::now();
    tasks = origin.stream->finished + 1;
    Process::lock()->recording().post(Level::op, OrderEdge{OrderOp::RecordEvent, 0, origin.stream->id, id});
  }

  static inline u64 made = 0;
  u64 id = ++made;
  Stream* stream = nullptr;  // null while a wait expects a record that has not been queued
  std::optional<SteadyClock::time_point> reached;
  u64 tasks = 0;  // of the stream, up to it
};

}  // namespace npusan::model
