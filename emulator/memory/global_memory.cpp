#include "emulator/memory/global_memory.h"

#include <algorithm>

namespace npusan::model {

std::optional<u64> GlobalMemory::allocate(u64 size) {
  std::shared_ptr<u8> bytes(static_cast<u8*>(std::calloc(size, 1)), std::free);
  return bytes ? map(size, std::move(bytes)) : std::nullopt;
}

std::optional<u64> GlobalMemory::map(u64 size, std::shared_ptr<u8> bytes) {
  // Irregular offsets, so that an overrun by a round number does not land on another allocation.
  const u64 offset = ++allocations_ * 0x9E37 % 0x2000 * kFractalBytes + kSlotBytes / 4;
  const u64 count = ceilDiv(offset + size, kSlotBytes) + 1;
  const std::optional<u64> first = findSlots(count);
  if (!first) return std::nullopt;

  const u64 address = kBegin + *first * kSlotBytes + offset;
  const Window window{address, address + size, bytes.get()};
  slots_.resize(std::max(slots_.size(), *first + count));
  std::fill_n(&slots_[*first], count, std::make_shared<Allocation>(Allocation{window, std::move(bytes)}));
  nextSlot_ = *first + count;
  return address;
}

void GlobalMemory::rehouse(u64 address, std::shared_ptr<u8> bytes) {
  Allocation& allocation = *slots_[(address - kBegin) / kSlotBytes];
  std::copy_n(allocation.window.bytes, allocation.window.end - allocation.window.begin, bytes.get());
  allocation.window.bytes = bytes.get();
  allocation.storage = std::move(bytes);
}

std::optional<u64> GlobalMemory::findSlots(u64 count) {
  for (const u64 start : {nextSlot_, u64{1}}) {
    u64 free = 0;
    for (u64 slot = start; slot < kSize / kSlotBytes; ++slot) {
      free = slot < slots_.size() && slots_[slot] ? 0 : free + 1;
      if (free == count) return slot + 1 - count;
    }
  }
  return std::nullopt;
}

bool GlobalMemory::release(u64 address) {
  if (const Window window = near(address); window.bytes == nullptr || window.begin != address) return false;
  u64 slot = (address - kBegin) / kSlotBytes;
  for (const auto allocation = slots_[slot]; slot < slots_.size() && slots_[slot] == allocation; ++slot) {
    slots_[slot].reset();
  }
  return true;
}

}  // namespace npusan::model
