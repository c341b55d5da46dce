#include "emulator/memory/core.h"

#include <algorithm>

#include "emulator/memory/elements.h"
#include "emulator/memory/gm_checksums.h"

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

void combine(u8* dst, const u8* src, u64 size, AtomicMode atomic) {
  withElementType(elementTypeOf(atomic.type), [&]<class T>(T /*type*/) {
    for (u64 at = 0; at + sizeof(T) <= size; at += sizeof(T)) {
      const Wide<T> a = loadElement<T>(dst + at);
      const Wide<T> b = loadElement<T>(src + at);
      const Wide<T> extreme = atomic.op == AtomicOp::Max ? std::max(a, b) : std::min(a, b);
      storeElement(dst + at, static_cast<T>(atomic.op == AtomicOp::Add ? a + b : extreme));
    }
  });
}

[[gnu::cold, gnu::noinline]] void makeBuffer(std::vector<u8>& buffer, Chip chip, CoreKind kind, Space space) {
  buffer.resize(bufferSize(chip, kind, space));
}

}  // namespace

Core::Core(Chip chip, CoreKind kind, GlobalMemory& gm)
    : state{chip, GlobalMemory::kL2AliasOffset, {}}, kind_(kind), gm_(&gm) {}

[[gnu::cold, gnu::noinline]] Window Core::ssBuffer() {
  Core& owner = sharesSsBuffer ? *group[indexOf(Owner::Cube)] : *this;
  std::vector<u8>& buffer = owner.buffers_[indexOf(Space::SSBUF)];
  buffer.resize(sharesSsBuffer ? sharedSsBufferSize(state.chip)
                               : bufferSize(state.chip, kind_, Space::SSBUF));
  return {0, buffer.size(), buffer.data()};
}

[[gnu::always_inline]] inline void Core::noteChange(Address address, u64 size) {
  if (GlobalMemory::contains(address.offset)) {
    gm_->noteChange(address.offset, size);
  } else if (address.space == Space::SSBUF) {
    gm_->noteForeignChange();
  } else if (address.space == Space::UB) {
    ++ubWrites_;
  }
}

// Inlined into every access below.
[[gnu::always_inline]] Window Core::windowNear(Address address) {
  if (address.space != Space::GM) {
    if (address.space == Space::SSBUF) [[unlikely]]
      return ssBuffer();
    std::vector<u8>& buffer = buffers_[indexOf(address.space)];
    if (buffer.empty()) makeBuffer(buffer, state.chip, kind_, address.space);
    return {0, buffer.size(), buffer.data()};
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

[[gnu::always_inline]] u8* Core::view(Address address, u64 size, bool forWriting) {
  const Window window = windowNear(address);
  if (window.bytes == nullptr || !window.holds(address.offset, size)) return nullptr;
  observe(address, size, forWriting);
  if (checksums != nullptr) addToChecksums(address, size, !forWriting, forWriting);
  if (forWriting) noteChange(address, size);
  return window.at(address.offset);
}

void Core::read(Address src, void* bytes, u64 size) {
  observe(src, size, false);
  const Part part = partIn(windowNear(src), src.offset, size);
  if (checksums != nullptr) addToChecksums(src + part.skipped, part.size, true, false);
  if (part.size < size) std::memset(bytes, 0, size);
  if (part.size > 0) std::memmove(static_cast<u8*>(bytes) + part.skipped, part.bytes, part.size);
}

void Core::write(Address dst, const void* bytes, u64 size, AtomicMode atomic) {
  observe(dst, size, true);
  const Part part = partIn(windowNear(dst), dst.offset, size);
  if (part.size == 0) return;
  if (checksums != nullptr) addToChecksums(dst + part.skipped, part.size, atomic.enabled(), true);
  const u8* source = static_cast<const u8*>(bytes) + part.skipped;
  if (comparesWrites && !atomic.enabled() && std::memcmp(part.bytes, source, part.size) == 0) return;
  noteChange(dst + part.skipped, part.size);
  if (atomic.enabled()) {
    combine(part.bytes, source, part.size, atomic);
  } else {
    std::memmove(part.bytes, source, part.size);
  }
}

void Core::copy(Address dst, Address src, u64 size, AtomicMode atomic) {
  if (const u8* source = view(src, size, false)) {
    write(dst, source, size, atomic);
    return;
  }
  // Only what will land needs reading, however wild the size.
  const Part part = partIn(windowNear(dst), dst.offset, size);
  std::vector<u8> bytes(part.size);
  read(src + part.skipped, bytes.data(), part.size);
  write(dst + part.skipped, bytes.data(), part.size, atomic);
}

void Core::fill(Address dst, u8 value, u64 size) {
  observe(dst, size, true);
  const Part part = partIn(windowNear(dst), dst.offset, size);
  if (part.size == 0) return;
  noteChange(dst + part.skipped, part.size);
  if (checksums != nullptr) addToChecksums(dst + part.skipped, part.size, false, true);
  std::memset(part.bytes, value, part.size);
}

}  // namespace npusan::model
