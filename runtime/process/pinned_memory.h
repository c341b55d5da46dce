// Host memory from aclrtMallocHost, which a queued copy reads or writes when it runs.
#pragma once

#include <map>
#include <memory>

#include "runtime/process/page_guards.h"
#include "runtime/streams/streams.h"

namespace npusan::model {

// Copies keep it alive, so that one which runs after the free harms nothing.
struct PinnedBlock {
  std::shared_ptr<u8> bytes;
  u64 size;

  // How much of a range lies in the block, which does not start after it.
  u64 clip(const void* start, u64 length) const {
    const u64 offset = static_cast<const u8*>(start) - bytes.get();
    return std::min(length, size - std::min(size, offset));
  }
};

// The first so many tasks of a stream.
struct StreamPoint {
  // Whether a host that has waited for `awaited` may know that these have ended. Only a later task can tell
  // another stream of them.
  bool mayPrecede(const StreamPoint& awaited) const {
    return awaited.stream == nullptr ||
           (awaited.stream == stream ? awaited.tasks >= tasks : stream->submitted() > tasks);
  }

  const Stream* stream = nullptr;  // null for all tasks of all streams
  u64 tasks = 0;
};

class PinnedMemory {
 public:
  explicit PinnedMemory(Recording& recording) : recording_(&recording) {}

  // Null if there is no memory.
  void* allocate(u64 size);
  bool release(const void* pointer);
  // Freed blocks go back to the system, so new ones are fresh pages again.
  void forgetFreed() { freedBytes_ = 0; }
  // Null if the pointer is in no block.
  std::shared_ptr<PinnedBlock> holding(const void* pointer) const;

  // The host's own stores are not recorded. But until the host has waited for a queued copy, it cannot know
  // that the copy has read its source, so the source must not change before then.
  void watchSource(const void* source, u64 size, const char* call, StreamPoint copy);
  // Nor may it touch a queued copy's destination. The copy opens the pages as it runs, and then calls the
  // result.
  std::function<void()> watchDestination(void* destination, u64 size, const char* call, StreamPoint copy);
  void endWatches(const char* laterCall, StreamPoint awaited);
  PageGuards& guards() { return guards_; }

  // While it lives, a task may change the block rightly, or any block if that is null.
  std::shared_ptr<void> expectChange(const PinnedBlock* block, const char* call);

 private:
  struct Watch {
    std::shared_ptr<PinnedBlock> block;
    size_t hash;
    const char* call;
    HostStack stack;
    StreamPoint copy;
  };
  using Source = std::pair<const void*, u64>;

  void check(const Source& source, const Watch& watch, const char* laterCall);

  Recording* recording_;
  PageGuards guards_{*recording_};
  std::map<const void*, std::shared_ptr<PinnedBlock>> blocks_;
  std::map<Source, Watch> watches_;
  std::map<Source, std::shared_ptr<StreamPoint>> destinations_;
  std::multiset<const PinnedBlock*> changing_;
  u64 freedBytes_ = 0;
};

}  // namespace npusan::model
