// The loop nest of an instruction that moves data.
#pragma once

#include <algorithm>

#include "emulator/memory/core.h"

namespace npusan::model {

struct Step {
  u64 count;
  u64 dstPitch;
};

template <size_t Rank, class Body>
struct Sweep {
  const Step* steps;
  Body* body;
  i64 end;
  u64 turnsLeft;

  template <class... Indices>
  void from(Address dst, Indices... outer) {
    if constexpr (sizeof...(outer) == Rank) {
      --turnsLeft;
      (*body)(dst, outer...);
    } else {
      const auto [count, pitch] = steps[sizeof...(outer)];
      for (u64 i = 0; i < count && turnsLeft > 0 && static_cast<i64>(dst.offset) < end;
           ++i, dst = dst + pitch)
        from(dst, outer..., i);
    }
  }
};

// Calls `body(dst, index...)` for each turn of the loops, which are listed outermost first. A turn
// writes about `bytes`, and there are none if that is 0.
//
// Wild counts must not hang the model. Turns past the end of the buffer are left out, and so is the
// rest of an instruction that has already written many times what the buffer holds.
template <size_t Rank, class Body>
void sweep(Core& core, Address dst, u64 bytes, const Step (&steps)[Rank], Body body) {
  constexpr u64 kSlack = u64{64} << 20U;
  if (bytes == 0 || std::ranges::any_of(steps, [](Step step) { return step.count == 0; })) return;
  const Window window = core.windowNear(dst);
  const u64 turns = 1 + (window.end - window.begin + kSlack) / std::max<u64>(bytes, kBlockBytes);
  Sweep<Rank, Body>{steps, &body, static_cast<i64>(window.end), turns}.from(dst);
}

// A loop that copies.
struct CopyStep {
  u64 count;
  u64 dstPitch;
  u64 srcPitch;
};

// Copies `size` bytes in each turn of two loops, with one test of bounds. False if it has done nothing,
// because the copy is not that plain.
inline bool copyPieces(Core& core, Address dst, Address src, u64 size, CopyStep outer,
                       CopyStep inner = {1, 0, 0}) {
  constexpr u64 kLargest = u64{1} << 30U;
  const auto isPlain = [size](CopyStep step) {
    return step.count - 1 < kLargest && (step.dstPitch | step.srcPitch) < kLargest &&
           (step.count == 1 || step.dstPitch >= size);
  };
  if (size - 1 >= kLargest || !isPlain(outer) || !isPlain(inner)) return false;
  const auto extent = [&](u64 CopyStep::* pitch) {
    return (outer.count - 1) * outer.*pitch + (inner.count - 1) * inner.*pitch + size;
  };
  const u8* from = core.viewUnwatched(src, extent(&CopyStep::srcPitch), false);
  u8* to = from != nullptr ? core.viewUnwatched(dst, extent(&CopyStep::dstPitch), true) : nullptr;
  if (to == nullptr) return false;
  // The host's own prefetcher does not follow the rows of a large matrix.
  constexpr u64 kRowsAhead = 8;
  constexpr u64 kLongestRow = 1024;
  const u64 row = (inner.count - 1) * inner.srcPitch + size;
  const u64 fetched = src.space == Space::GM && row <= kLongestRow && outer.srcPitch > row ? row : 0;
  for (u64 i = 0; i < outer.count; ++i) {
    for (u64 at = 0; at < fetched && i + kRowsAhead < outer.count; at += kCacheLineBytes)
      __builtin_prefetch(from + (i + kRowsAhead) * outer.srcPitch + at, 0, 2);
    for (u64 j = 0; j < inner.count; ++j)
      moveBytes(to + i * outer.dstPitch + j * inner.dstPitch, from + i * outer.srcPitch + j * inner.srcPitch,
                size);
  }
  return true;
}

// The commonest copy.
inline void copyBursts(Core& core, Address dst, Address src, u64 size, CopyStep bursts,
                       AtomicMode atomic = {}) {
  if (bursts.count == 1 && core.holdCopy(dst, src, size)) return;
  if (!atomic.enabled() && copyPieces(core, dst, src, size, bursts)) return;
  sweep(core, dst, size, {{bursts.count, bursts.dstPitch}},
        [&](Address to, u64 burst) { core.copy(to, src + burst * bursts.srcPitch, size, atomic); });
}

// Null if the launch has no such core.
inline Core* ownerOf(Core& core, Owner owner) {
  return owner == Owner::Self ? &core : core.group[indexOf(owner)];
}

inline void repeatPattern(u8* bytes, u64 size, u32 pattern) {
  for (u64 i = 0; i < size; ++i) bytes[i] = pattern >> 8 * (i % sizeof pattern);
}

}  // namespace npusan::model
