// One core's registers and its view of memory. Bytes outside any buffer read as 0 and absorb writes.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <vector>

#include "emulator/memory/chip_buffer.h"
#include "emulator/memory/global_memory.h"
#include "emulator/memory/gm_journal.h"
#include "emulator/memory/held_copies.h"
#include "plugin/abi/mem_info.h"

namespace npusan::model {

class GmChecksums;

// Many pieces are one block, which is not worth a call.
[[gnu::always_inline]] inline void moveBytes(void* to, const void* from, u64 size) {
  size == kBlockBytes ? std::memmove(to, from, kBlockBytes) : std::memmove(to, from, size);
}

class Core {
 public:
  Core(Chip chip, CoreKind kind, GlobalMemory& gm);

  CoreKind kind() const { return kind_; }
  GlobalMemory& gm() const { return *gm_; }

  // The host bytes behind a range that lies wholly in one buffer, or else null.
  u8* view(Address address, u64 size, bool forWriting) {
    u8* bytes = viewUnwatched(address, size, forWriting);
    return bytes != nullptr ? bytes : viewWatched(address, size, forWriting);
  }
  // The same, but also null if anything has to be told which bytes are used. The range may thus have gaps.
  [[gnu::always_inline]] u8* viewUnwatched(Address address, u64 size, bool forWriting) {
    if (observer || size == 0) return nullptr;
    if (forWriting || address.space != Space::GM) finishHeldCopies();
    return address.space == Space::GM ? unwatchedGm(address.offset, size, forWriting)
                                      : unwatchedOnChip(address, size, forWriting);
  }

  void read(Address src, void* bytes, u64 size) {
    const u8* source = viewUnwatched(src, size, false);
    source != nullptr ? moveBytes(bytes, source, size) : readWatched(src, bytes, size);
  }
  void write(Address dst, const void* bytes, u64 size, AtomicMode atomic = {}) {
    u8* target = atomic.enabled() ? nullptr : viewUnwatched(dst, size, true);
    target != nullptr ? moveBytes(target, bytes, size) : writeWatched(dst, bytes, size, atomic);
  }
  void copy(Address dst, Address src, u64 size, AtomicMode atomic = {}) {
    const u8* source = view(src, size, false);
    source != nullptr ? write(dst, source, size, atomic) : copyPartlyOutside(dst, src, size, atomic);
  }
  // Starts a short copy from GM to the chip, which ends before anything could tell. False if it may not.
  bool holdCopy(Address dst, Address src, u64 size) {
    return size - 1 < HeldCopies::kMostBytes && holdShortCopy(dst, src, size);
  }
  // Only while no other core can run.
  void allowHeldCopies(bool allowed) { finishHeldCopies(), holdsCopies_ = allowed; }
  void fill(Address dst, u8 value, u64 size);

  template <class Value>
  Value load(Address src) {
    Value value;
    read(src, &value, sizeof value);
    return value;
  }
  template <class Value>
  void store(Address dst, Value value) {
    write(dst, &value, sizeof value);
  }

  // Differs after any write to GM.
  u64 gmVersion() const { return journal != nullptr ? journal->changes : gm_->version(); }
  // Or to its UB.
  u64 version() const { return gmVersion() + ubWrites_; }

  // The buffer that `address` is in or near.
  Window windowNear(Address address);
  // When its block has ended.
  void giveBuffersBack();

  CoreState state;
  // Host memory that the kernel may use through GM pointers.
  PointerRange stack{};
  ProgramData data{};
  // Of the program or library that holds the kernel.
  PointerRange image{};
  // By Owner. Null if the group has no such core.
  std::array<Core*, kEnumSize<Owner>> group{};
  bool sharesSsBuffer = false;
  // A quarter the size of L0B, and reached only by the sparse load and multiply.
  std::vector<u8> sparseIndices;
  // While set, a write that leaves GM as it was is no change to those who poll.
  bool comparesWrites = false;
  // Room for an instruction's working copies.
  std::vector<u8> scratch;
  // If set, its buffers come from there.
  SpareBuffers* spareBuffers = nullptr;
  // Set while other blocks run on other host threads.
  GmJournal* journal = nullptr;
  // If set, it is told of every access to GM.
  GmChecksums* checksums = nullptr;
  // Sees every access, in bounds or not. Tests hold this against the analyzer's footprints.
  std::function<void(Address, u64 size, bool write)> observer;

 private:
  void observe(Address address, u64 size, bool write) const {
    if (observer && size > 0) observer(address, size, write);
  }

  [[gnu::always_inline]] u8* unwatchedOnChip(Address address, u64 size, bool forWriting) {
    ChipBuffer& buffer = buffers_[indexOf(address.space)];
    if (!buffer.holds(address.offset, size)) return nullptr;
    if (forWriting) {
      if (comparesWrites) return nullptr;
      noteChangeOnChip(address, size);
    }
    return buffer.bytes() + address.offset;
  }

  [[gnu::always_inline]] void noteChangeOnChip(Address address, u64 size) {
    buffers_[indexOf(address.space)].noteWrite(address.offset, size);
    ubWrites_ += address.space == Space::UB ? 1 : 0;
  }

  [[gnu::always_inline]] u8* unwatchedGm(u64 address, u64 size, bool forWriting) {
    if (stack.contains(address))
      return size <= stack.begin + stack.size - address ? std::bit_cast<u8*>(address) : nullptr;
    const Window window = gm_->near(address);
    if (checksums != nullptr || !window.holds(address, size)) return nullptr;
    if (journal != nullptr) {
      if (forWriting || !window.isPrivate) return nullptr;
      journal->noteRead(window, window.at(address), size);
    } else if (forWriting) {
      if (comparesWrites || gm_->writeObserver || size >= GlobalMemory::kLargeWriteBytes) return nullptr;
      gm_->noteChange(address, size);
    }
    return window.at(address);
  }

  bool holdShortCopy(Address dst, Address src, u64 size);
  void finishHeldCopies() {
    if (!held_.empty()) held_.finishAll();
  }

  // These serve any access: to a buffer that is yet to be made, to the host's memory, or out of bounds.
  u8* viewWatched(Address address, u64 size, bool forWriting);
  void readWatched(Address src, void* bytes, u64 size);
  void writeWatched(Address dst, const void* bytes, u64 size, AtomicMode atomic);
  void copyPartlyOutside(Address dst, Address src, u64 size, AtomicMode atomic);

  Window ssBuffer();
  void makeBuffer(Space space);
  // Before bytes change that another core may be polling.
  void noteChange(Address address, u64 size);

  // False if the access must not happen, as it could not be undone.
  bool addToJournal(Address address, const Window& window, u64 size, bool writes) const;
  // Of bytes that lie in one buffer, before they change.
  void addToChecksums(Address address, u64 size, bool reads, bool writes) const;

  CoreKind kind_;
  GlobalMemory* gm_;
  u64 ubWrites_ = 0;
  HeldCopies held_;
  bool holdsCopies_ = false;
  std::array<ChipBuffer, kEnumSize<Space>> buffers_;  // made on first use
  std::vector<u8> ssBuffer_;
};

}  // namespace npusan::model
