// A framework's built-in operators, which the host computes in a stream's place.
#include <span>

#include "npusan_framework.h"
#include "runtime/acl/call.h"

using namespace npusan;
using namespace npusan::model;

namespace {

static_assert(NPUSAN_FLOW_TO_HOST + 1 == kEnumSize<OperatorFlow>);

u64 bytesSpannedBy(const TensorView& view) {
  u64 last = 0;
  for (size_t axis = 0; axis < view.shape.size(); ++axis) last += (view.shape[axis] - 1) * view.strides[axis];
  return (last + 1) * view.elementBytes;
}

void postOperator(const BuiltinOperator& builtin) {
  const Process::Locked process = Process::lock();
  const Recording::WriteWatch watch(process->recording(), process->recording().wants(Level::op));
  process->recording().post(Level::op, builtin);
  for (const TensorView& view : builtin.operands) {
    if (view.written) process->machine().gm.noteChange(view.address, bytesSpannedBy(view));
  }
}

}  // namespace

void npusanSetInterpreter(const NpusanInterpreter* interpreter) {
  Process::lock()->unwinder().setInterpreter(interpreter);
}

aclError npusanCatchUpWithStream(aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  const StreamEntry* entry = call.stream(stream);
  if (entry == nullptr) return call.error();
  Stream* own = entry->stream;
  call.wait({[own, queued = own->submitted()] { return own->finished >= queued; }, own});
  return ACL_SUCCESS;
}

bool npusanTryToCatchUpWithStream(aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  const StreamEntry* entry = call.stream(stream);
  return entry != nullptr && call->streams().drain(*entry->stream);
}

aclError npusanComputeInTurn(const char* (*compute)(void* state), void* state, aclrtStream stream) {
  Call call(__func__, Call::Queues{});
  return call.submit(stream, [=](Stream& /*stream*/) {
    return taskThat([=](const Origin& /*origin*/) {
      if (const char* failure = compute(state))
        Process::lock()->fail(fmt::format("a built-in operator failed on its stream: {}", failure));
    });
  });
}

void npusanRunQueuedTasks() { Call(__func__, Call::Queues{})->streams().runAll(); }

void* npusanHostBytesOf(const void* address, size_t size) {
  const auto start = std::bit_cast<u64>(address);
  const Window allocation = Process::lock()->machine().gm.near(start);
  return allocation.bytes != nullptr && allocation.holds(start, size) ? allocation.at(start) : nullptr;
}

aclError npusanReportOperator(const char* name, NpusanFlow flow, const NpusanTensorView* operands,
                              size_t count, aclrtStream stream) {
  Call call(Process::lock()->libraries().keepName(name), Call::Queues{});
  BuiltinOperator builtin{.call = call.name(), .flow = static_cast<OperatorFlow>(flow)};
  for (const NpusanTensorView& view : std::span(operands, count)) {
    if (std::count(view.shape, view.shape + view.rank, 0) > 0) continue;
    builtin.operands.push_back({std::bit_cast<u64>(view.address),
                                view.elementBytes,
                                {view.shape, view.shape + view.rank},
                                {view.strides, view.strides + view.rank},
                                view.written,
                                view.continues});
  }
  return call.submit(stream, [builtin](Stream& /*stream*/) {
    return taskThat([sent = builtin](const Origin& origin) mutable {
      sent.stream = origin.stream->id;
      sent.stack = origin.stack;
      postOperator(sent);
    });
  });
}
