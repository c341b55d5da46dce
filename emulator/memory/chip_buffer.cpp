#include "emulator/memory/chip_buffer.h"

#include <algorithm>

namespace npusan::model {

ChipBuffer::ChipBuffer(u64 size)
    : bytes_(new(std::align_val_t{kCacheLineBytes}) u8[size]()),
      size_(size),
      sectorShift_(std::bit_width((size - 1) / 64)) {}

void ChipBuffer::zeroWhatWasWritten() {
  for (; written_ != 0; written_ &= written_ - 1) {
    const u64 begin = static_cast<u64>(std::countr_zero(written_)) << sectorShift_;
    std::fill_n(bytes() + begin, std::min(u64{1} << sectorShift_, size_ - begin), 0);
  }
}

ChipBuffer SpareBuffers::take(u64 size) {
  std::vector<ChipBuffer>& spares = bySize_[size];
  if (spares.empty()) return ChipBuffer(size);
  ChipBuffer buffer = std::move(spares.back());
  spares.pop_back();
  buffer.zeroWhatWasWritten();
  return buffer;
}

void SpareBuffers::keep(ChipBuffer buffer) { bySize_[buffer.size()].push_back(std::move(buffer)); }

}  // namespace npusan::model
