// What one block has done to GM while other blocks ran on other host threads: enough to tell whether they
// met, and to undo it all if they did.
#pragma once

#include <atomic>
#include <span>
#include <string>
#include <vector>

#include "emulator/memory/global_memory.h"

namespace npusan::model {

class GmJournal {
 public:
  // What the journals of blocks that run together have in common.
  struct Shared {
    std::atomic<u64> writes = 0;
    std::atomic<bool> failed = false;
    u64 bytesEach = 0;
  };

  // Forgets the last block, and keeps the memory.
  void open(Shared& shared);

  void noteRead(const Window& allocation, const u8* bytes, u64 size) {
    note(usesOf(allocation).reads, bytes, size);
  }
  // Before the bytes change. False if they must not, as the batch has failed.
  bool noteWrite(const Window& allocation, u8* bytes, u64 size);
  // Counts other memory that the block holds against its share.
  void charge(u64 bytes) {
    charged_ += bytes;
    if (charged_ > shared_->bytesEach) fail();
  }
  u64 charged() const { return charged_; }

  // The block has done what cannot be checked or undone, so none of them counts.
  void fail() { shared_->failed.store(true, std::memory_order_relaxed); }
  bool failed() const { return shared_->failed.load(std::memory_order_relaxed); }

  // Whether one has written a byte that another has read or written.
  static bool anyMeet(std::span<const GmJournal* const> journals);
  static void undo(std::span<const GmJournal* const> journals);

  // Stands in for the version of GM, which the threads cannot share.
  u64 changes = 0;

 private:
  struct Stretch {
    const u8* begin;
    const u8* end;
  };
  struct Uses {
    const u8* allocation;
    std::vector<Stretch> reads;
    std::vector<Stretch> writes;
  };
  struct Overwritten {
    u64 order;  // among the writes of all blocks
    u8* bytes;
    u64 size;
    u64 savedAt;
  };

  Uses& usesOf(const Window& allocation);
  void note(std::vector<Stretch>& stretches, const u8* bytes, u64 size);

  Shared* shared_ = nullptr;
  std::vector<Uses> uses_;  // sorted
  std::vector<Overwritten> overwritten_;
  std::string saved_;
  u64 charged_ = 0;
};

}  // namespace npusan::model
