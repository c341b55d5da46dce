// Some of the bytes of one page. Nearly all instructions move whole blocks of 32 bytes, so a bit
// stands for a block until a change splits one, and only then for a byte.
#pragma once

#include <array>
#include <bit>
#include <memory>

#include "host_analyzer/base/region.h"

namespace npusan {

// Ranges count from the start of the page, lie inside it and are not empty.
class PageBitmap {
 public:
  static constexpr i64 kBytes = 16384;

  void reset(bool full) {
    shift_ = kBlockShift;
    blocks_.fill(full ? ~u64{0} : 0);
  }

  // These return how many bytes have changed. The runs are `first` and its copies, which do not overlap.
  [[gnu::always_inline]] i64 assign(Range range, bool member) {
    resolve(range.begin | range.end);
    return assignBits(range.begin >> shift_, range.end >> shift_, member, ~u64{0}) << shift_;
  }
  i64 assignRuns(Range first, Dim copies, bool member);

  // The first byte of `range` whose membership is `member`, or `range.end`.
  i64 find(Range range, bool member) const;

 private:
  static constexpr u32 kBlockShift = 5;
  using ByteWords = std::array<u64, kBytes / 64>;

  u64* words() { return shift_ == 0 ? bytes_->data() : blocks_.data(); }
  const u64* words() const { return shift_ == 0 ? bytes_->data() : blocks_.data(); }

  // Makes the bits fine enough for offsets whose bitwise or this is.
  void resolve(i64 offsets) {
    if (shift_ != 0 && offsets % (1 << kBlockShift) != 0) splitBlocks();
  }
  void splitBlocks();

  // Assigns those of the bits that `pattern` has in each word, and returns how many have changed.
  [[gnu::always_inline]] i64 assignBits(u64 begin, u64 end, bool member, u64 pattern) {
    i64 changed = 0;
    const auto assignWord = [&changed, wanted = member ? ~u64{0} : 0](u64& word, u64 mask) {
      const u64 flipped = (word ^ wanted) & mask;
      word ^= flipped;
      changed += std::popcount(flipped);
    };
    u64* word = words() + begin / 64;
    u64* const last = words() + (end - 1) / 64;
    u64 mask = pattern & ~u64{0} << begin % 64;
    for (; word < last; mask = pattern) assignWord(*word++, mask);
    assignWord(*word, mask & ~u64{0} >> -end % 64);
    return changed;
  }

  u32 shift_ = kBlockShift;  // a bit stands for 1 << shift_ bytes
  std::array<u64, (kBytes >> kBlockShift) / 64> blocks_{};
  std::unique_ptr<ByteWords> bytes_;
};

}  // namespace npusan
