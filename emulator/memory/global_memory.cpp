#include "emulator/memory/global_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <bit>

namespace npusan::model {

std::optional<u64> GlobalMemory::allocate(u64 size) {
  if (size > kSize) return std::nullopt;
  const std::shared_ptr<u8> block(static_cast<u8*>(std::calloc(size + kCacheLineBytes, 1)), std::free);
  if (!block) return std::nullopt;
  const std::optional<u64> address =
      map(size, {block, block.get() + -std::bit_cast<u64>(block.get()) % kCacheLineBytes});
  if (address) allocationAt(*address).window.isPrivate = true;
  return address;
}

std::span<u8> GlobalMemory::pagesOfLargeWrite(u64 address, u64 size) const {
  if (size < kLargeWriteBytes || !near(address).isPrivate) return {};
  u8* bytes = near(address).at(address);
  const u64 page = getpagesize();
  const u64 skipped = -std::bit_cast<u64>(bytes) % page;
  return {bytes + skipped, (size - skipped) / page * page};
}

void GlobalMemory::expectWrite(u64 address, u64 size) const {
  const std::span<u8> pages = pagesOfLargeWrite(address, size);
  if (!pages.empty()) madvise(pages.data(), pages.size(), MADV_HUGEPAGE);
}

bool GlobalMemory::zeroLazily(u64 address, u64 size) const {
  const std::span<u8> pages = pagesOfLargeWrite(address, size);
  if (pages.empty() || madvise(pages.data(), pages.size(), MADV_DONTNEED) != 0) return false;
  u8* bytes = near(address).at(address);
  std::fill(bytes, pages.data(), 0);
  std::fill(pages.data() + pages.size(), bytes + size, 0);
  return true;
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
  Allocation& allocation = allocationAt(address);
  std::copy_n(allocation.window.bytes, allocation.window.end - allocation.window.begin, bytes.get());
  allocation.window.bytes = bytes.get();
  allocation.storage = std::move(bytes);
  allocation.window.isPrivate = false;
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
