// The bytes of an on-chip buffer. Every block finds them zeroed, and most blocks write only a few.
#pragma once

#include <bit>
#include <map>
#include <memory>
#include <vector>

#include "recorder/chip/hardware.h"

namespace npusan::model {

class ChipBuffer {
 public:
  ChipBuffer() = default;
  explicit ChipBuffer(u64 size);

  u8* bytes() const { return bytes_.get(); }
  u64 size() const { return size_; }
  bool holds(u64 offset, u64 size) const { return offset < size_ && size <= size_ - offset; }

  // Of one byte or more that it holds.
  void noteWrite(u64 offset, u64 size) {
    written_ |= (u64{2} << ((offset + size - 1) >> sectorShift_)) - (u64{1} << (offset >> sectorShift_));
  }
  void zeroWhatWasWritten();

 private:
  struct Free {
    void operator()(u8* bytes) const { ::operator delete[](bytes, std::align_val_t{kCacheLineBytes}); }
  };

  std::unique_ptr<u8[], Free> bytes_;
  u64 size_ = 0;
  u64 written_ = 0;  // a bit for each sector
  u32 sectorShift_ = 0;
};

// The buffers of blocks that have ended. The latest is given out first, as it is still in the host's cache.
class SpareBuffers {
 public:
  ChipBuffer take(u64 size);
  void keep(ChipBuffer buffer);

 private:
  std::map<u64, std::vector<ChipBuffer>> bySize_;
};

}  // namespace npusan::model
