// The life of a framework's tensors. PyTorch's allocator gives a freed block to the next request of the same
// stream and pool, and waits only for the streams that were recorded on it.
#include "npusan_framework.h"
#include "runtime/acl/call.h"
#include "runtime/acl/memory.h"

using namespace npusan;
using namespace npusan::model;

namespace {

constexpr u64 kLargestOfSmallPool = u64{1} << 20U;

struct TensorPool {
  Stream* stream;
  bool large;

  auto operator<=>(const TensorPool&) const = default;
};

struct LiveTensor {
  TensorPool pool;
  std::vector<u32> recordedStreams;
};

struct EndedTensor {
  u64 address;
  HostStack stack;
};

// Tasks that were queued before a block was given out again may still use the model's bytes.
struct TakenBlocks {
  std::vector<EndedTensor> tensors;
  std::vector<StreamPoint> tasksBefore;

  bool unused() const {
    return std::ranges::all_of(tasksBefore,
                               [](StreamPoint end) { return end.stream->finished >= end.tasks; });
  }
};

// Guarded by the process's lock.
struct TensorBook {
  std::unordered_map<u64, LiveTensor> live;
  std::map<TensorPool, std::vector<EndedTensor>> ended;
  std::vector<TakenBlocks> taken;
};

TensorBook& tensorBook() {
  static auto& book = *new TensorBook;  // outlives the program's destructors
  return book;
}

void releaseUnusedBlocks() {
  const Process::Locked process = Process::lock();
  std::erase_if(tensorBook().taken, [&process](const TakenBlocks& blocks) {
    if (!blocks.unused()) return false;
    for (const auto& [address, stack] : blocks.tensors) {
      if (releaseGm(address))
        process->recording().keep(Free{.address = address, .stack = stack, .reused = true});
    }
    return true;
  });
}

void takeBlocksOf(Call& call, TensorPool pool) {
  if (const auto ended = tensorBook().ended.extract(pool)) {
    TakenBlocks& taken = tensorBook().taken.emplace_back(std::move(ended.mapped()));
    for (Stream* stream : call->streams().withTasks())
      taken.tasksBefore.push_back({stream, stream->submitted()});
    if (!pool.stream->queue.empty())
      call.submit(taskThat([](const Origin& /*origin*/) { releaseUnusedBlocks(); }),
                  {call.name(), {}, pool.stream});
  }
  releaseUnusedBlocks();
}

}  // namespace

aclError npusanAllocateTensor(void** address, size_t size, const char* description, aclrtStream stream) {
  Call call("allocate tensor");
  const StreamEntry* entry = call.hasPlaceFor(address) && call.given(description, "the description") &&
                                     call.require(size > 0, ACL_ERROR_INVALID_PARAM, "the size is 0")
                                 ? call.stream(stream)
                                 : nullptr;
  if (entry == nullptr) return call.error();
  const TensorPool pool{entry->stream, size > kLargestOfSmallPool};
  takeBlocksOf(call, pool);
  const std::optional<u64> start = allocateGm(call.name(), size, pool.stream->device);
  if (!start) return ACL_ERROR_RT_MEMORY_ALLOCATION;
  call->recording().keep(
      Allocate{*start, size, AllocationKind::Device, hostStack(), pool.stream->device, true, description});
  tensorBook().live[*start] = {pool};
  return call.give(address, std::bit_cast<void*>(*start));
}

void npusanRecordTensorStream(const void* address, aclrtStream stream) {
  Call call("record_stream");
  const auto tensor = tensorBook().live.find(std::bit_cast<u64>(address));
  const StreamEntry* entry = call.stream(stream);
  if (tensor == tensorBook().live.end() || entry == nullptr) return;
  std::vector<u32>& streams = tensor->second.recordedStreams;
  if (std::ranges::count(streams, entry->stream->id) == 0) streams.push_back(entry->stream->id);
}

void npusanEndTensor(const void* address) {
  Call call("end of tensor", Call::Queues{});
  auto tensor = tensorBook().live.extract(std::bit_cast<u64>(address));
  if (!tensor) return;
  const TensorPool pool = tensor.mapped().pool;
  const TensorEnd end{tensor.key(), pool.stream->id, std::move(tensor.mapped().recordedStreams), hostStack()};
  tensorBook().ended[pool].push_back({end.address, end.stack});
  call.submit(
      taskThat([end](const Origin& /*origin*/) { Process::lock()->recording().post(Level::op, end); }),
      {call.name(), end.stack, pool.stream});
}
