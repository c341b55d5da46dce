#include "emulator/memory/core.h"

#include <algorithm>
#include <utility>

#include "emulator/memory/gm_checksums.h"
#include "emulator/numbers/kernels.h"

namespace npusan::model {
namespace {

// The part of a range that a window holds: how far into the range it starts, its size and its bytes.
struct Part {
  u64 skipped = 0;
  u64 size = 0;
  u8* bytes = nullptr;
};

// Signed, so that a range which starts below a buffer's offset 0 still meets it.
Part partIn(const Window& window, u64 address, u64 size) {
  if (window.holds(address, size)) [[likely]]
    return {0, size, window.at(address)};
  const __int128 start = static_cast<i64>(address);
  const __int128 begin = std::max<__int128>(start, window.begin);
  const __int128 end = std::min<__int128>(start + size, window.end);
  if (begin >= end) return {};
  return {static_cast<u64>(begin - start), static_cast<u64>(end - begin), window.at(static_cast<u64>(begin))};
}

}  // namespace

Core::Core(Chip chip, CoreKind kind, GlobalMemory& gm)
    : state{chip, GlobalMemory::kL2AliasOffset, {}}, kind_(kind), gm_(&gm) {}

[[gnu::cold, gnu::noinline]] Window Core::ssBuffer() {
  Core& owner = sharesSsBuffer ? *group[indexOf(Owner::Cube)] : *this;
  std::vector<u8>& buffer = owner.ssBuffer_;
  buffer.resize(sharesSsBuffer ? sharedSsBufferSize(state.chip)
                               : bufferSize(state.chip, kind_, Space::SSBUF));
  return {0, buffer.size(), buffer.data()};
}

[[gnu::cold, gnu::noinline]] void Core::makeBuffer(Space space) {
  const u64 size = bufferSize(state.chip, kind_, space);
  if (size > 0)
    buffers_[indexOf(space)] = spareBuffers != nullptr ? spareBuffers->take(size) : ChipBuffer(size);
}

void Core::giveBuffersBack() {
  for (ChipBuffer& buffer : buffers_) {
    if (buffer.size() > 0) spareBuffers->keep(std::exchange(buffer, {}));
  }
}

[[gnu::always_inline]] inline void Core::noteChange(Address address, u64 size) {
  if (journal != nullptr && (GlobalMemory::contains(address.offset) || address.space == Space::SSBUF)) {
    ++journal->changes;
  } else if (GlobalMemory::contains(address.offset)) {
    gm_->noteChange(address.offset, size);
  } else if (address.space == Space::SSBUF) {
    gm_->noteForeignChange();
  } else if (address.space != Space::GM && size > 0) {
    noteChangeOnChip(address, size);
  }
}

// Inlined into every access below.
[[gnu::always_inline]] Window Core::windowNear(Address address) {
  finishHeldCopies();
  if (address.space != Space::GM) {
    if (address.space == Space::SSBUF) [[unlikely]]
      return ssBuffer();
    const ChipBuffer& buffer = buffers_[indexOf(address.space)];
    if (buffer.size() == 0) makeBuffer(address.space);
    return {0, buffer.size(), buffer.bytes()};
  }
  if (GlobalMemory::contains(address.offset)) return gm_->near(address.offset);
  const PointerRange* host = stack.contains(address.offset) ? &stack : data.partAt(address.offset);
  if (host == nullptr) return {};
  return {host->begin, host->begin + host->size, std::bit_cast<u8*>(host->begin)};
}

[[gnu::cold, gnu::noinline]] void Core::addToChecksums(Address address, u64 size, bool reads,
                                                       bool writes) const {
  if (size == 0 || address.space != Space::GM || !GlobalMemory::contains(address.offset)) return;
  if (reads) checksums->noteRead(address.offset, size);
  if (writes) checksums->noteWrite(address.offset, size);
}

// The program's variables and constants are not journalled, so they may only be read.
bool Core::addToJournal(Address address, const Window& window, u64 size, bool writes) const {
  if (journal == nullptr || size == 0 || address.space != Space::GM || stack.contains(address.offset))
    return true;
  if (!writes && !GlobalMemory::contains(address.offset)) return true;
  if (!window.isPrivate) return journal->fail(), false;
  u8* bytes = window.at(address.offset);
  if (writes) return journal->noteWrite(window, bytes, size);
  journal->noteRead(window, bytes, size);
  return true;
}

bool Core::holdShortCopy(Address dst, Address src, u64 size) {
  if (!holdsCopies_ || observer || src.space != Space::GM || !GlobalMemory::contains(src.offset))
    return false;
  const u8* from = unwatchedGm(src.offset, size, false);
  u8* to = from != nullptr ? unwatchedOnChip(dst, size, true) : nullptr;
  if (to != nullptr) held_.add(to, from, size);
  return to != nullptr;
}

u8* Core::viewWatched(Address address, u64 size, bool forWriting) {
  const Window window = windowNear(address);
  if (window.bytes == nullptr || !window.holds(address.offset, size)) return nullptr;
  if (!addToJournal(address, window, size, forWriting)) return nullptr;
  observe(address, size, forWriting);
  if (checksums != nullptr) addToChecksums(address, size, !forWriting, forWriting);
  if (forWriting) noteChange(address, size);
  return window.at(address.offset);
}

void Core::readWatched(Address src, void* bytes, u64 size) {
  observe(src, size, false);
  const Window window = windowNear(src);
  const Part part = partIn(window, src.offset, size);
  addToJournal(src + part.skipped, window, part.size, false);
  if (checksums != nullptr) addToChecksums(src + part.skipped, part.size, true, false);
  if (part.size < size) std::memset(bytes, 0, size);
  if (part.size > 0) std::memmove(static_cast<u8*>(bytes) + part.skipped, part.bytes, part.size);
}

void Core::writeWatched(Address dst, const void* bytes, u64 size, AtomicMode atomic) {
  observe(dst, size, true);
  // Atomics are how blocks share bytes.
  if (journal != nullptr && atomic.enabled()) journal->fail();
  const Window window = windowNear(dst);
  const Part part = partIn(window, dst.offset, size);
  if (part.size == 0 || !addToJournal(dst + part.skipped, window, part.size, true)) return;
  if (checksums != nullptr) addToChecksums(dst + part.skipped, part.size, atomic.enabled(), true);
  const u8* source = static_cast<const u8*>(bytes) + part.skipped;
  if (comparesWrites && !atomic.enabled() && std::memcmp(part.bytes, source, part.size) == 0) return;
  noteChange(dst + part.skipped, part.size);
  if (atomic.enabled()) return kernels().combine(atomic, part.bytes, source, part.size);
  gm_->expectWrite(dst.offset + part.skipped, part.size);
  std::memmove(part.bytes, source, part.size);
}

// Only what will land needs reading, however wild the size.
void Core::copyPartlyOutside(Address dst, Address src, u64 size, AtomicMode atomic) {
  const Part part = partIn(windowNear(dst), dst.offset, size);
  std::vector<u8> bytes(part.size);
  read(src + part.skipped, bytes.data(), part.size);
  write(dst + part.skipped, bytes.data(), part.size, atomic);
}

void Core::fill(Address dst, u8 value, u64 size) {
  observe(dst, size, true);
  const Window window = windowNear(dst);
  const Part part = partIn(window, dst.offset, size);
  if (part.size == 0 || !addToJournal(dst + part.skipped, window, part.size, true)) return;
  noteChange(dst + part.skipped, part.size);
  if (checksums != nullptr) addToChecksums(dst + part.skipped, part.size, false, true);
  if (value == 0 && gm_->zeroLazily(dst.offset + part.skipped, part.size)) return;
  gm_->expectWrite(dst.offset + part.skipped, part.size);
  std::memset(part.bytes, value, part.size);
}

}  // namespace npusan::model
