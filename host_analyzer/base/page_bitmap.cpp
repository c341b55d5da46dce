#include "host_analyzer/base/page_bitmap.h"

namespace npusan {

i64 PageBitmap::assignRuns(Range first, Dim copies, bool member) {
  resolve(first.begin | first.end | copies.pitch);
  const u64 begin = first.begin >> shift_;
  const u64 length = first.size() >> shift_;
  const u64 pitch = copies.pitch >> shift_;
  const u64 last = begin + (copies.count - 1) * pitch;
  if (pitch <= 64 && std::has_single_bit(pitch)) {
    // Every word has the runs in the same places.
    u64 pattern = ~u64{0} >> (64 - length);
    for (u64 width = pitch; width < 64; width *= 2) pattern |= pattern << width;
    return assignBits(begin, last + length, member, std::rotl(pattern, begin % 64)) << shift_;
  }
  i64 changed = 0;
  for (u64 run = begin; run <= last; run += pitch) changed += assignBits(run, run + length, member, ~u64{0});
  return changed << shift_;
}

i64 PageBitmap::find(Range range, bool member) const {
  const u64 unwanted = member ? 0 : ~u64{0};
  const u64 begin = range.begin >> shift_;
  const u64 last = (range.end - 1) >> shift_;
  u64 index = begin / 64;
  u64 hits = (words()[index] ^ unwanted) & ~u64{0} << begin % 64;
  while (hits == 0 && index < last / 64) hits = words()[++index] ^ unwanted;
  return std::clamp<i64>((index * 64 + std::countr_zero(hits)) << shift_, range.begin, range.end);
}

void PageBitmap::splitBlocks() {
  if (!bytes_) bytes_ = std::make_unique_for_overwrite<ByteWords>();
  constexpr std::array<u64, 4> kTwoBlocks = {0, 0xFFFFFFFF, ~u64{0xFFFFFFFF}, ~u64{0}};
  for (size_t index = 0; index < bytes_->size(); ++index)
    (*bytes_)[index] = kTwoBlocks[blocks_[index / 32] >> index % 32 * 2 & 3U];
  shift_ = 0;
}

}  // namespace npusan
