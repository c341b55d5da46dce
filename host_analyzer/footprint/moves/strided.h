// What the footprints of data movement are made of.
#pragma once

#include "host_analyzer/footprint/footprint.h"

namespace npusan {

// A legal instruction has fewer pieces than this: no on-chip buffer has as many bytes.
constexpr i64 kMaxPieces = i64{1} << 22U;

constexpr i64 fractals(i64 count) { return count * kFractalBytes; }

// For a field so wide that the product could overflow.
constexpr i64 scaled(u64 count, u64 unit) {
  return static_cast<i64>(std::min<u64>(count, Region::kFar / std::max<u64>(unit, 1)) * unit);
}

// 4-bit elements count in pairs.
constexpr i64 bytesIn(i64 elements, Type type) { return (elements * bitsOf(type) + 7) / 8; }

struct Loop {
  i64 count = 1;
  i64 srcPitch = 0;
  i64 dstPitch = 0;
};

// Adds `length` bytes for each turn of the loops, which move by their `pitch`.
void addTurns(const Footprint::Builder& operand, i64 offset, i64 length, std::span<const Loop> loops,
              i64 Loop::* pitch);

// Calls `visit(dst, src)` for each turn of the loops, innermost first, up to kMaxPieces times.
template <size_t Rank, class Visitor>
void forEachTurn(Address dst, Address src, const std::array<Loop, Rank>& loops, Visitor visit) {
  if (std::ranges::any_of(loops, [](const Loop& loop) { return loop.count <= 0; })) return;
  std::array<i64, Rank> indices{};
  for (i64 turn = 0; turn < kMaxPieces; ++turn) {
    visit(dst, src);
    for (size_t level = 0;; ++level) {
      if (level == Rank) return;
      const Loop& loop = loops[level];
      const bool carries = ++indices[level] == loop.count;
      const u64 steps = carries ? 1 - std::exchange(indices[level], 0) : 1;
      dst = dst + steps * loop.dstPitch;
      src = src + steps * loop.srcPitch;
      if (!carries) break;
    }
  }
}

// Runs of bytes that reach the destination as they are.
struct Transfer {
  Address dst;
  Address src;
  i64 length;
  std::array<Loop, 3> loops;
  i64 srcOffset = 0;
  i64 fetched = length;  // of each run, with what is thrown away
  i64 written = length;  // for each run, with its padding
  i64 leftPad = 0;
  Owner dstOwner = Owner::Self;
  AtomicMode atomic{};
  u32 dstAlignment = 0;

  void describe(Footprint& footprint) const;
  void trace(Flow& flow) const;
};

// Traces `count` elements that change their size.
void traceConverted(Flow& flow, Address dst, i64 dstSize, Address src, i64 srcSize, i64 count);

}  // namespace npusan
