// A call of ACL or HCCL in progress. It holds the process's lock, except while it waits.
#pragma once

#include "runtime/acl/checks.h"
#include "runtime/process/process.h"

namespace npusan::model {

class Call : public Checks {
 public:
  explicit Call(const char* name);
  // For a call that queues tasks, and is recorded once with each.
  struct Queues {};
  Call(const char* name, Queues /*unused*/);
  // For a call whose purpose is to wait. Other threads may run before it begins.
  struct Waits {};
  Call(const char* name, Waits /*unused*/);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Process* operator->() const { return process_.operator->(); }

  // `make` is called now, or if the stream is being captured, each time that its graph is run.
  using TaskMaker = std::function<Task(Stream&)>;
  aclError submit(aclrtStream handle, const TaskMaker& make);
  void submit(Stream& stream, const TaskMaker& make);
  void submit(Task task, Origin origin);

  bool wait(const StreamSet::Wait& wait);

  // Waits for what has been queued on the stream. A negative limit is none.
  aclError synchronise(Stream& stream, int32_t milliseconds = -1);
  aclError synchronise(const AclContext& context, int32_t milliseconds = -1);
  // Waits for a stream that has been closed, and lets its id be used again.
  void retire(Stream& stream);
  // The host has seen that something is complete.
  void learn(OrderOp op, u64 object, StreamPoint awaited = {});

 private:
  Process::Locked process_;
};

SteadyClock::time_point deadlineIn(int32_t milliseconds);

}  // namespace npusan::model
