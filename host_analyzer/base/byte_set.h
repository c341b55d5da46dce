// A set of a buffer's bytes. A page that is wholly in or out of it has no bitmap, so memory
// follows the ragged parts only.
#pragma once

#include <vector>

#include "host_analyzer/base/page_bitmap.h"

namespace npusan {

// Ranges count from the start of the buffer, and must lie inside it.
class ByteSet {
 public:
  ByteSet(i64 size, bool full) : size_(size), members_(full ? size : 0) {}

  bool full() const { return members_ == size_; }
  i64 members() const { return members_; }
  bool empty() const { return members_ == 0; }

  [[gnu::always_inline]] void assign(Range range, bool member) {
    if (!plainlyAll(range, member)) change(range, member);
  }
  // `first` and its copies, which do not overlap.
  void assignRuns(Range first, Dim copies, bool member);

  // The first byte of `range` whose membership is `member`, or `range.end`.
  [[gnu::always_inline]] i64 find(Range range, bool member) const {
    return plainlyAll(range, !member) ? range.end : search(range, member);
  }

 private:
  static constexpr i64 kPageBytes = PageBitmap::kBytes;
  static constexpr u32 kEmptyPage = 0;
  static constexpr u32 kFullPage = 1;
  static constexpr u32 kFirstRagged = 2;

  struct Ragged {
    PageBitmap bitmap;
    i64 members;
  };

  static size_t pageOf(i64 offset) { return static_cast<u64>(offset) / kPageBytes; }
  static u32 uniform(bool member) { return member ? kFullPage : kEmptyPage; }
  i64 sizeOfPage(size_t page) const { return std::min<i64>(kPageBytes, size_ - page * kPageBytes); }

  // Whether no bitmap is needed to tell that all of `range` has this membership.
  [[gnu::always_inline]] bool plainlyAll(Range range, bool member) const {
    if ((member ? full() : empty()) || range.empty()) return true;
    const size_t page = pageOf(range.begin);
    return !pages_.empty() && pages_[page] == uniform(member) && pageOf(range.end - 1) == page;
  }

  void change(Range range, bool member);
  void changeManyPages(Range range, bool member);
  template <class Change>
  [[gnu::always_inline]] inline void changePage(size_t page, bool member, Change apply);
  void makePages();
  void makeRagged(size_t page);
  i64 search(Range range, bool member) const;

  i64 size_;
  i64 members_;
  std::vector<u32> pages_;  // made by the first partial change
  std::vector<Ragged> ragged_;
  std::vector<u32> spare_;
};

}  // namespace npusan
