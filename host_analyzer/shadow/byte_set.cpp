#include "host_analyzer/shadow/byte_set.h"

#include <bit>

namespace npusan {
namespace {

// The bits of word `index` that lie in `range`.
u64 maskOf(Range range, i64 index) {
  const Range inWord = range & Range{index * 64, index * 64 + 64};
  return ~u64{0} >> (64 - inWord.size()) << (inWord.begin % 64);
}

}  // namespace

void ByteSet::change(Range range, bool member) {
  if (range.size() == size_) {
    *this = ByteSet(size_, member);
    return;
  }
  if (pages_.empty()) pages_.assign((size_ + kPageBytes - 1) / kPageBytes, full() ? kFullPage : kEmptyPage);
  for (i64 at = range.begin; at < range.end;) {
    const i64 page = at / kPageBytes;
    const i64 end = std::min(range.end, (page + 1) * kPageBytes);
    if (pages_[page] != (member ? kFullPage : kEmptyPage))
      changePage(page, {at % kPageBytes, end - page * kPageBytes}, member);
    at = end;
  }
}

void ByteSet::changePage(i64 page, Range range, bool member) {
  if (pages_[page] < kFirstBitmap && range.size() == sizeOfPage(page)) {
    pages_[page] = member ? kFullPage : kEmptyPage;
    members_ += member ? range.size() : -range.size();
    return;
  }
  Bitmap& bitmap = bitmapOf(page);
  i64 changed = 0;
  const auto assign = [&](i64 index, u64 mask) {
    const u64 flipped = mask & (member ? ~bitmap.words[index] : bitmap.words[index]);
    bitmap.words[index] ^= flipped;
    changed += std::popcount(flipped);
  };
  const i64 first = range.begin / 64;
  const i64 last = (range.end - 1) / 64;
  assign(first, maskOf(range, first));
  for (i64 index = first + 1; index < last; ++index) assign(index, ~u64{0});
  if (last > first) assign(last, maskOf(range, last));
  bitmap.members += member ? changed : -changed;
  members_ += member ? changed : -changed;
  if (bitmap.members == (member ? sizeOfPage(page) : 0)) {
    spare_.push_back(pages_[page]);
    pages_[page] = member ? kFullPage : kEmptyPage;
  }
}

ByteSet::Bitmap& ByteSet::bitmapOf(i64 page) {
  u32& state = pages_[page];
  if (state >= kFirstBitmap) return *bitmaps_[state - kFirstBitmap];
  if (spare_.empty()) {
    spare_.push_back(kFirstBitmap + bitmaps_.size());
    bitmaps_.push_back(std::make_unique<Bitmap>());
  }
  Bitmap& bitmap = *bitmaps_[spare_.back() - kFirstBitmap];
  bitmap.words.fill(state == kFullPage ? ~u64{0} : 0);
  bitmap.members = state == kFullPage ? sizeOfPage(page) : 0;
  state = spare_.back();
  spare_.pop_back();
  return bitmap;
}

i64 ByteSet::search(Range range, bool member) const {
  for (i64 at = range.begin; at < range.end;) {
    const i64 start = at / kPageBytes * kPageBytes;
    const Range inPage{at - start, std::min(range.end - start, kPageBytes)};
    const u32 state = pages_[at / kPageBytes];
    if (state == (member ? kFullPage : kEmptyPage)) return at;
    if (state >= kFirstBitmap) {
      const auto& words = bitmaps_[state - kFirstBitmap]->words;
      for (i64 index = inPage.begin / 64; index * 64 < inPage.end; ++index) {
        const u64 candidates = member ? words[index] : ~words[index];
        if (candidates == 0) continue;
        if (const u64 hits = candidates & maskOf(inPage, index))
          return start + index * 64 + std::countr_zero(hits);
      }
    }
    at = start + inPage.end;
  }
  return range.end;
}

}  // namespace npusan
