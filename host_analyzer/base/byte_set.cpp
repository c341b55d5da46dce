#include "host_analyzer/base/byte_set.h"

namespace npusan {

// `apply` changes a bitmap, and returns how many of its bytes have changed.
template <class Change>
void ByteSet::changePage(size_t page, bool member, Change apply) {
  if (pages_[page] == uniform(member)) return;
  if (pages_[page] < kFirstRagged) makeRagged(page);
  Ragged& ragged = ragged_[pages_[page] - kFirstRagged];
  const i64 gained = apply(ragged.bitmap) * (member ? 1 : -1);
  ragged.members += gained;
  members_ += gained;
  if (ragged.members == (member ? sizeOfPage(page) : 0))
    spare_.push_back(std::exchange(pages_[page], uniform(member)));
}

void ByteSet::change(Range range, bool member) {
  const size_t page = pageOf(range.begin);
  if (pages_.empty() || pages_[page] < kFirstRagged || pageOf(range.end - 1) != page)
    return changeManyPages(range, member);
  const i64 start = page * kPageBytes;
  changePage(page, member, [=](PageBitmap& bitmap) {
    return bitmap.assign({range.begin - start, range.end - start}, member);
  });
}

[[gnu::noinline]] void ByteSet::changeManyPages(Range range, bool member) {
  if (range.size() == size_) {
    *this = ByteSet(size_, member);
    return;
  }
  if (pages_.empty()) makePages();
  for (size_t page = pageOf(range.begin); page <= pageOf(range.end - 1); ++page) {
    const i64 start = page * kPageBytes;
    const Range part = Range{range.begin - start, range.end - start} & Range{0, kPageBytes};
    if (pages_[page] == uniform(!member) && part.size() == sizeOfPage(page)) {
      pages_[page] = uniform(member);
      members_ += member ? part.size() : -part.size();
    } else {
      changePage(page, member, [&](PageBitmap& bitmap) { return bitmap.assign(part, member); });
    }
  }
}

void ByteSet::assignRuns(Range first, Dim copies, bool member) {
  if (member ? full() : empty()) return;
  if (pages_.empty()) makePages();
  while (copies.count > 0) {
    const size_t page = pageOf(first.begin);
    const i64 start = page * kPageBytes;
    const i64 room = start + kPageBytes - first.end;
    const i64 taken = room < copies.pitch ? 1 : std::min(copies.count, room / copies.pitch + 1);
    if (taken == 1) {
      assign(first, member);
    } else {
      changePage(page, member, [&](PageBitmap& bitmap) {
        return bitmap.assignRuns({first.begin - start, first.end - start}, {taken, copies.pitch}, member);
      });
    }
    first = {first.begin + taken * copies.pitch, first.end + taken * copies.pitch};
    copies.count -= taken;
  }
}

void ByteSet::makePages() { pages_.assign(pageOf(size_ - 1) + 1, uniform(full())); }

void ByteSet::makeRagged(size_t page) {
  if (spare_.empty()) {
    spare_.push_back(kFirstRagged + ragged_.size());
    ragged_.emplace_back();
  }
  const bool wasFull = std::exchange(pages_[page], spare_.back()) == kFullPage;
  spare_.pop_back();
  Ragged& ragged = ragged_[pages_[page] - kFirstRagged];
  ragged.bitmap.reset(wasFull);
  ragged.members = wasFull ? sizeOfPage(page) : 0;
}

i64 ByteSet::search(Range range, bool member) const {
  if (pages_.empty()) return range.begin;
  for (size_t page = pageOf(range.begin); page <= pageOf(range.end - 1); ++page) {
    if (pages_[page] == uniform(!member)) continue;
    const i64 start = page * kPageBytes;
    const Range part = Range{range.begin - start, range.end - start} & Range{0, kPageBytes};
    const i64 found = pages_[page] < kFirstRagged
                          ? part.begin
                          : ragged_[pages_[page] - kFirstRagged].bitmap.find(part, member);
    if (found < part.end) return start + found;
  }
  return range.end;
}

}  // namespace npusan
