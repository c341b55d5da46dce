// The device's GM. Its addresses are not host addresses: as on a real device, host code that
// dereferences one crashes, and a kernel that strays cannot damage the host.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "recorder/chip/hardware.h"

namespace npusan::model {

// Device addresses [begin, end), and the host bytes behind them.
struct Window {
  u64 begin = 0;
  u64 end = 0;
  u8* bytes = nullptr;
  bool isPrivate = false;  // GM whose bytes nothing else maps

  bool holds(u64 address, u64 size) const {
    return address >= begin && address <= end && size <= end - address;
  }
  u8* at(u64 address) const { return bytes + (address - begin); }
};

class GlobalMemory {
 public:
  // The arena lies just below the window of L2 aliases, and its own alias lies inside that window.
  static constexpr u64 kBegin = u64{16} << 40U;
  static constexpr u64 kSize = u64{8} << 40U;
  static constexpr u64 kL2AliasOffset = u64{16} << 40U;
  static constexpr u64 kLargeWriteBytes = u64{4} << 20U;

  static bool contains(u64 address) { return address - kBegin < kSize; }

  // Zero-filled, 512-byte aligned, and at least 16 MiB from any other allocation. An address is
  // used again only after the whole arena has been gone through.
  std::optional<u64> allocate(u64 size);

  // The same, over bytes that exist already.
  std::optional<u64> map(u64 size, std::shared_ptr<u8> bytes);

  // Moves the contents of a live allocation into other bytes.
  void rehouse(u64 address, std::shared_ptr<u8> bytes);

  // False unless `address` is the start of a live allocation.
  bool release(u64 address);

  // The live allocation at or near `address`; empty if there is none.
  Window near(u64 address) const {
    const u64 slot = (address - kBegin) / kSlotBytes;
    return slot < slots_.size() && slots_[slot] ? slots_[slot]->window : Window{};
  }

  // Before bytes of one allocation are all written. If they are many, they get huge pages, which the host
  // makes and finds faster. Others keep small pages, so that a sparse allocation costs only what is touched.
  void expectWrite(u64 address, u64 size) const;
  // Zeroes many bytes of one allocation by giving their pages back. False if it cannot.
  bool zeroLazily(u64 address, u64 size) const;

  // Counts changes, so that a polling loop knows when to look again.
  u64 version() const { return version_; }
  void noteChange(u64 address, u64 size) {
    ++version_;
    if (writeObserver) writeObserver(address, size);
  }
  // Something else that a core may poll has changed: memory that another process shares, or SSBuffer.
  void noteForeignChange() { ++version_; }

  // Set while a task runs unrecorded.
  std::function<void(u64 address, u64 size)> writeObserver;

 private:
  static constexpr u64 kSlotBytes = u64{16} << 20U;

  struct Allocation {
    Window window;
    std::shared_ptr<u8> storage;
  };

  Allocation& allocationAt(u64 address) const { return *slots_[(address - kBegin) / kSlotBytes]; }
  // The whole pages of a large write to private memory, or else none.
  std::span<u8> pagesOfLargeWrite(u64 address, u64 size) const;
  std::optional<u64> findSlots(u64 count);

  std::vector<std::shared_ptr<Allocation>> slots_;
  u64 nextSlot_ = 1;
  u64 allocations_ = 0;
  u64 version_ = 0;
};

}  // namespace npusan::model
