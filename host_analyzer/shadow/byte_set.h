// A set of a buffer's bytes. A page that is wholly in or out of it has no bitmap, so memory
// follows the ragged parts only.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "host_analyzer/footprint/region.h"

namespace npusan {

// Ranges count from the start of the buffer, and must lie inside it.
class ByteSet {
 public:
  ByteSet(i64 size, bool full) : size_(size), members_(full ? size : 0) {}

  bool full() const { return members_ == size_; }
  i64 members() const { return members_; }
  bool empty() const { return members_ == 0; }

  void assign(Range range, bool member) {
    if (!(member ? full() : empty())) change(range, member);
  }

  // The first byte of `range` whose membership is `member`, or `range.end`.
  i64 find(Range range, bool member) const {
    if (full() || empty()) return full() == member ? range.begin : range.end;
    return search(range, member);
  }

 private:
  static constexpr i64 kPageBytes = 16384;
  static constexpr u32 kEmptyPage = 0;
  static constexpr u32 kFullPage = 1;
  static constexpr u32 kFirstBitmap = 2;

  struct Bitmap {
    std::array<u64, kPageBytes / 64> words;
    i64 members;
  };

  void change(Range range, bool member);
  void changePage(i64 page, Range range, bool member);
  Bitmap& bitmapOf(i64 page);
  i64 search(Range range, bool member) const;
  i64 sizeOfPage(i64 page) const { return std::min(kPageBytes, size_ - page * kPageBytes); }

  i64 size_;
  i64 members_;
  std::vector<u32> pages_;  // made by the first partial change
  std::vector<std::unique_ptr<Bitmap>> bitmaps_;
  std::vector<u32> spare_;
};

}  // namespace npusan
