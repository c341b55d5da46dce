#include "host_analyzer/footprint/moves/strided.h"

namespace npusan {
namespace {

// Its copies reach into each other, so it can have far more runs than bytes.
bool interleaved(const Region& region) {
  i64 reach = region.runLength();
  for (const Dim& dim : region.dims()) {
    if (dim.pitch < reach) return true;
    reach += (dim.count - 1) * dim.pitch;
  }
  return false;
}

}  // namespace

void addTurns(const Footprint::Builder& operand, i64 offset, i64 length, std::span<const Loop> loops,
              i64 Loop::* pitch) {
  std::array<Dim, Region::kMaxRank> dims;  // NOLINT: only the first `rank` are read
  size_t rank = 0;
  for (const Loop& loop : loops) {
    if (loop.count == 1) continue;
    if (rank == 0 && Region::joinsUp(length, {loop.count, loop.*pitch})) {
      length *= loop.count;
    } else {
      dims[rank++] = {loop.count, loop.*pitch};
    }
  }
  if (rank == 0) {
    operand.add(offset, length);
    return;
  }
  const Region region(static_cast<i64>(operand->start.offset + offset), length, std::span(dims.data(), rank));
  const bool tangled = rank > 1 && region.runCount() > kMaxPieces && interleaved(region);
  operand.add(tangled ? Region(region.span().begin, region.span().size()) : region);
}

void Transfer::describe(Footprint& footprint) const {
  if (length == 0) return;
  addTurns(footprint.reads(src), srcOffset, fetched, loops, &Loop::srcPitch);
  const Footprint::Builder destination = footprint.writes(dst, dstAlignment, atomic);
  destination->owner = dstOwner;
  addTurns(destination, 0, written, loops, &Loop::dstPitch);
}

void Transfer::trace(Flow& flow) const {
  flow.dstOwner = dstOwner;
  forEachTurn(dst, src + srcOffset, loops, [&](Address to, Address from) {
    flow.pad(to, leftPad);
    flow.copy(to + leftPad, from, length);
    flow.pad(to + leftPad + length, written - leftPad - length);
  });
}

void traceConverted(Flow& flow, Address dst, i64 dstSize, Address src, i64 srcSize, i64 count) {
  if (!flow.undefined(src, count * srcSize)) return;
  if (flow.whollyUndefined(src, count * srcSize)) return flow.mix(dst, count * dstSize, src, count * srcSize);
  for (i64 i = 0; i < count; ++i) flow.mix(dst + i * dstSize, dstSize, src + i * srcSize, srcSize);
}

}  // namespace npusan
