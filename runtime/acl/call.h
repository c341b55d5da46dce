// A call of ACL or HCCL in progress. It holds the process's lock, except while it waits.
#pragma once

#include "runtime/acl/checks.h"
#include "runtime/process/process.h"

namespace npusan::model {

template <class Value>
aclError give(Value* result, Value value) {
  if (result == nullptr) return ACL_ERROR_INVALID_PARAM;
  *result = value;
  return ACL_SUCCESS;
}

// Into a buffer of `length` characters.
inline aclError giveKey(const std::string& text, char* key, size_t length) {
  if (key == nullptr || text.size() >= length) return ACL_ERROR_INVALID_PARAM;
  std::fill_n(key, length, '\0');
  text.copy(key, length);
  return ACL_SUCCESS;
}

struct AclContext {
  u32 device;
  Stream* defaultStream = nullptr;
  std::vector<Stream*> streams;
};

// The current thread's. A thread that has chosen none uses device 0.
AclContext& currentContext();

// What a stream's handle stands for.
struct StreamEntry {
  Stream* stream;
  AclContext* context;
  std::map<aclrtStreamAttr, aclrtStreamAttrValue> attributes;
};
// The null handle is the current context's default stream. Null for a stale or wild handle.
Stream* findStream(aclrtStream handle);

class Call : public Checks {
 public:
  explicit Call(const char* name);
  // For a call that queues tasks, and is recorded once with each.
  struct Queues {};
  Call(const char* name, Queues /*unused*/);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  Process* operator->() const { return process_.operator->(); }

  // `make` is called now, or if the stream is being captured, each time that its graph is run.
  using TaskMaker = std::function<Task(Stream&)>;
  aclError submit(aclrtStream handle, const TaskMaker& make);
  void submit(Task task, Origin origin);

  bool wait(const StreamSet::Wait& wait);

  // Waits for what has been queued on the stream. A negative limit is none.
  aclError synchronise(Stream& stream, int32_t milliseconds = -1);
  aclError synchronise(const AclContext& context, int32_t milliseconds = -1);
  // The host has seen that something is complete.
  void learn(OrderOp op, u64 object);

 private:
  Process::Locked process_;
};

SteadyClock::time_point deadlineIn(int32_t milliseconds);

}  // namespace npusan::model
