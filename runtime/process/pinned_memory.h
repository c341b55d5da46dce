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

  // The host's own stores are not recorded. But until the host next waits for anything, it cannot
  // know that a queued copy has read its source, so the source must not change before then.
  void watchSource(const void* source, u64 size, const char* call);
  void checkSources(const char* laterCall);

  // Nor may it touch a queued copy's destination. The copy opens the pages as it runs, and then calls the
  // result.
  std::function<void()> watchDestination(void* destination, u64 size, const char* call);
  PageGuards& guards() { return guards_; }

  // While it lives, a task may change the block rightly, or any block if that is null.
  std::shared_ptr<void> expectChange(const PinnedBlock* block, const char* call);

 private:
  struct Watch {
    std::shared_ptr<PinnedBlock> block;
    size_t hash;
    const char* call;
    HostStack stack;
  };
  using Source = std::pair<const void*, u64>;

  void check(const Source& source, const Watch& watch, const char* laterCall);

  Recording* recording_;
  PageGuards guards_{*recording_};
  std::map<const void*, std::shared_ptr<PinnedBlock>> blocks_;
  std::map<Source, Watch> watches_;
  std::multiset<const PinnedBlock*> changing_;
  u64 freedBytes_ = 0;
};

}  // namespace npusan::model
