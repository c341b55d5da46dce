// Copies that keep the order of their bytes.
#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/moves/strided.h"
#include "host_analyzer/footprint/scalar.h"

namespace npusan {
namespace {

constexpr bool fits(u64 value, u32 width) { return value >> width == 0; }

Transfer blockTransfer(Address dst, Address src, i64 length, Loop bursts, ChannelPadding padding) {
  const i64 data = padding.dataBytes();
  if (padding.grows()) {
    return {.dst = dst,
            .src = src,
            .length = length == 0 ? 0 : data,
            .loops = {Loop{bursts.count, data, bursts.dstPitch}},
            .written = kBlockBytes};
  }
  if (!padding.shrinks()) return {dst, src, blocks(length), {bursts}};
  return {.dst = dst,
          .src = src,
          .length = data,
          .loops = {Loop{length, kBlockBytes, data}, Loop{bursts.count, bursts.srcPitch, length * data}},
          .fetched = kBlockBytes};
}

void describePadding(ChannelPadding padding, u64 length, Footprint& footprint) {
  footprint.require(padding.mode <= 8, "a pad mode from 0 to 8");
  footprint.require(!padding.grows() || length <= 1, "a length of 1 in pad modes 1 to 5");
  if (padding.grows()) footprint.sampled.filler = Register::Padding;
}

Transfer transferOf(const BurstCopy& copy) {
  const i64 stored = copy.byteMode ? copy.length : blocks(copy.padding.grows() ? 1 : copy.length);
  const i64 fetched = static_cast<i64>(roundUp(stored, kBlockBytes));
  const Loop bursts{copy.bursts, fetched + blocks(copy.srcGap), stored + blocks(copy.dstGap)};
  Transfer transfer = copy.byteMode ? Transfer{.dst = copy.dst,
                                               .src = copy.src,
                                               .length = stored,
                                               .loops = {bursts},
                                               .fetched = fetched}
                                    : blockTransfer(copy.dst, copy.src, copy.length, bursts, copy.padding);
  transfer.dstOwner = copy.dstOwner;
  transfer.atomic = copy.atomic;
  return transfer;
}

Transfer transferOf(const BurstCopyV2& copy) {
  return blockTransfer(copy.dst, copy.src, copy.length,
                       {copy.bursts, scaled(copy.srcPitch, kBlockBytes), blocks(copy.dstPitch)},
                       copy.padding);
}

// The bytes that a burst takes up on the chip.
i64 paddedLength(u32 length, Type type, BurstPadding padding) {
  return static_cast<i64>(roundUp(length + bytesIn(padding.left + padding.right, type), kBlockBytes));
}

void requireLegal(u32 length, Type type, BurstPadding padding, Footprint& footprint) {
  footprint.require(fits(length, 21), "a length below 2 MiB");
  footprint.require(length % bytesOf(type) == 0, "a length of whole elements");
  footprint.require(bytesIn(std::max(padding.left, padding.right), type) <= kBlockBytes,
                    "at most 32 bytes of padding on each side");
}

Transfer transferOf(const MovAlign& copy) {
  const i64 length = copy.length;
  const i64 padded = paddedLength(copy.length, copy.type, copy.padding);
  if (copy.dst.space == Space::GM) {
    return {.dst = copy.dst,
            .src = copy.src,
            .length = length,
            .loops = {Loop{copy.bursts, padded + blocks(copy.srcGap), length + copy.dstGap}},
            .atomic = copy.atomic};
  }
  return {.dst = copy.dst,
          .src = copy.src,
          .length = length,
          .loops = {Loop{copy.bursts, length + copy.srcGap, padded + blocks(copy.dstGap)}},
          .written = padded,
          .leftPad = bytesIn(copy.padding.left, copy.type)};
}

Transfer transferOf(const MovAlignV2& copy) {
  const bool out = copy.dst.space == Space::GM;
  const auto loopOf = [out](CopyLoop loop) {
    const i64 gmPitch = scaled(loop.gmPitch, 1);
    return out ? Loop{loop.count, loop.chipPitch, gmPitch} : Loop{loop.count, gmPitch, loop.chipPitch};
  };
  Transfer transfer{
      copy.dst, copy.src, copy.length, {loopOf(copy.bursts), loopOf(copy.inner), loopOf(copy.outer)}};
  transfer.atomic = copy.atomic;
  if (!out && !copy.compact()) {
    transfer.written = paddedLength(copy.length, copy.type, copy.padding);
    transfer.leftPad = bytesIn(copy.padding.left, copy.type);
  }
  return transfer;
}

using NdLoops = std::array<Loop, NdDma::kRank>;

NdLoops loopsOf(const NdDma& copy, bool padded) {
  NdLoops loops;
  const u64 size = bytesOf(copy.type);
  std::ranges::transform(copy.dimensions, loops.begin(), [&](const NdDimension& dimension) {
    return Loop{static_cast<i64>(padded ? dimension.paddedSize() : dimension.size),
                scaled(dimension.gmPitch, size), scaled(dimension.ubPitch, size)};
  });
  return loops;
}

// Where the pitches in UB rise from each dimension to the next, each must clear those inside it.
bool interleaves(const NdLoops& loops) {
  __int128 reach = 0;
  i64 previous = -1;
  bool overlaps = false;
  for (const Loop& loop : loops) {
    if (loop.count <= 1) continue;
    if (loop.dstPitch <= previous) return false;
    overlaps = overlaps || (previous >= 0 && loop.dstPitch <= reach);
    reach += static_cast<__int128>(loop.count - 1) * loop.dstPitch;
    previous = loop.dstPitch;
  }
  return overlaps;
}

void tracePadding(const NdDma& copy, Flow& flow) {
  for (u32 level = 0; level < NdDma::kRank; ++level) {
    const NdDimension& dimension = copy.dimensions[level];
    NdLoops loops = loopsOf(copy, true);
    for (const auto& [first, count] : {std::pair<u64, u8>(0, dimension.leftPad),
                                       {u64{dimension.leftPad} + dimension.size, dimension.rightPad}}) {
      loops[level].count = count;
      forEachTurn(copy.dst + first * loops[level].dstPitch, copy.src, loops,
                  [&](Address to, Address /*from*/) { flow.pad(to, bytesOf(copy.type)); });
    }
  }
}

Transfer transferOf(const BiasTable& copy, Chip chip) {
  const i64 unit = infoOf(chip).biasTableUnit;
  const i64 length = unit * copy.length;
  const i64 written = copy.widens() ? 2 * length : length;
  return {.dst = copy.dst,
          .src = copy.src,
          .length = length,
          .loops = {Loop{copy.bursts, length + blocks(copy.srcGap), written + unit * copy.dstGap}},
          .written = written};
}

Transfer transferOf(const FixpipeBuffer& copy, Chip chip) {
  const i64 unit = infoOf(chip).fixpipeBufferUnit;
  return {.dst = copy.dst,
          .src = copy.src,
          .length = unit * copy.length,
          .loops = {Loop{copy.bursts, blocks(copy.srcPitch), unit * copy.dstPitch}},
          .dstAlignment = copy.dst.space == Space::FB ? 128U : 64U};
}

}  // namespace

void describe(const BurstCopy& copy, Footprint& footprint) {
  const bool wideCount = infoOf(footprint.chip).wideUbBurstCount && copy.dst.space == copy.src.space;
  footprint.require(wideCount || fits(copy.bursts, 12), "at most 4095 bursts");
  describePadding(copy.padding, copy.length, footprint);
  if (copy.byteMode || copy.padding.mode != 0 || copy.length == 0)
    return transferOf(copy).describe(footprint);
  // Nearly every copy is this plain.
  const i64 length = blocks(copy.length);
  footprint.reads(copy.src).add(0, length, {{copy.bursts, length + blocks(copy.srcGap)}});
  footprint.writes(copy.dst, 0, copy.atomic)
      .add(0, length, {{copy.bursts, length + blocks(copy.dstGap)}})
      ->owner = copy.dstOwner;
}

void trace(const BurstCopy& copy, Flow& flow) { transferOf(copy).trace(flow); }

void describe(const BurstCopyV2& copy, Footprint& footprint) {
  footprint.require(fits(copy.bursts | copy.length | copy.dstPitch, 17),
                    "a count, a length and a destination pitch of at most 131071");
  footprint.require(fits(copy.srcPitch, 36), "a source pitch below 2^36");
  describePadding(copy.padding, copy.length, footprint);
  transferOf(copy).describe(footprint);
}

void trace(const BurstCopyV2& copy, Flow& flow) { transferOf(copy).trace(flow); }

void describe(const MovAlign& copy, Footprint& footprint) {
  footprint.require(fits(copy.bursts, 12), "at most 4095 bursts");
  requireLegal(copy.length, copy.type, copy.padding, footprint);
  if (copy.padding.constant) footprint.sampled.filler = Register::MovPadValue;
  transferOf(copy).describe(footprint);
}

void trace(const MovAlign& copy, Flow& flow) { transferOf(copy).trace(flow); }

void describe(const MovAlignV2& copy, Footprint& footprint) {
  const auto aligned = [](CopyLoop loop) { return loop.count <= 1 || loop.chipPitch % kBlockBytes == 0; };
  footprint.require(fits(copy.bursts.count | copy.bursts.chipPitch, 21),
                    "a count and an on-chip pitch below 2^21");
  footprint.require(fits(copy.bursts.gmPitch, 40), "a GM pitch below 2^40");
  requireLegal(copy.length, copy.type, copy.compact() ? BurstPadding{} : copy.padding, footprint);
  footprint.require(copy.compact() || aligned(copy.bursts),
                    "an on-chip pitch that is the length or a multiple of 32");
  footprint.require(aligned(copy.inner) && aligned(copy.outer),
                    "on-chip loop pitches that are multiples of 32");
  const Transfer transfer = transferOf(copy);
  if (copy.padding.constant && transfer.written != transfer.length)
    footprint.sampled.filler = Register::MovPadValue;
  if (!copy.compact() || copy.dst.space == Space::GM) return transfer.describe(footprint);
  addTurns(footprint.reads(copy.src), 0, copy.length, transfer.loops, &Loop::srcPitch);
  addTurns(footprint.writes(copy.dst), 0,
           scaled(ceilDiv(u64{copy.bursts.count} * copy.length, kBlockBytes), kBlockBytes),
           std::span(transfer.loops).subspan(1), &Loop::dstPitch);
}

void trace(const MovAlignV2& copy, Flow& flow) { transferOf(copy).trace(flow); }

void describe(const NdDma& copy, Footprint& footprint) {
  const u32 size = bytesOf(copy.type);
  const NdLoops padded = loopsOf(copy, true);
  for (const NdDimension& dimension : copy.dimensions)
    footprint.require(fits(dimension.size, 20), "sizes below 2^20");
  footprint.require(!interleaves(padded), "dimensions that do not interleave in UB");
  addTurns(footprint.reads(copy.src, size), 0, size, loopsOf(copy, false), &Loop::srcPitch);
  footprint.require(footprint.accesses.empty() || fits(footprint.accesses.back().region.span().size(), 40),
                    "a source that spans less than 2^40 bytes");
  addTurns(footprint.writes(copy.dst, size), 0, size, padded, &Loop::dstPitch);
  const auto pads = [](const NdDimension& dimension) { return dimension.leftPad + dimension.rightPad > 0; };
  if (copy.constantPad && std::ranges::any_of(copy.dimensions, pads))
    footprint.sampled.filler = Register::PadValueNdDma;
}

// Padding that repeats the nearest element counts as defined.
void trace(const NdDma& copy, Flow& flow) {
  const u32 size = bytesOf(copy.type);
  if (flow.fillerUnset) tracePadding(copy, flow);
  Address dst = copy.dst;
  for (const NdDimension& dimension : copy.dimensions)
    dst = dst + u64{dimension.leftPad} * dimension.ubPitch * size;
  forEachTurn(dst, copy.src, loopsOf(copy, false),
              [&](Address to, Address from) { flow.copy(to, from, size); });
}

void describe(const BiasTable& copy, Footprint& footprint) {
  footprint.require(fits(copy.bursts, 12), "at most 4095 bursts");
  if (infoOf(footprint.chip).tableUnitsComeInPairs) {
    footprint.require(copy.widens() || (copy.length % 2 == 0 && !copy.convert),
                      "an even length and no conversion for 32-bit values");
    footprint.require(copy.bursts <= 1 || copy.dstGap % 2 == 0, "an even destination gap");
  }
  transferOf(copy, footprint.chip).describe(footprint);
}

void trace(const BiasTable& copy, Flow& flow) {
  const Transfer transfer = transferOf(copy, flow.chip);
  if (!copy.widens()) return transfer.trace(flow);
  forEachTurn(copy.dst, copy.src, transfer.loops,
              [&](Address to, Address from) { traceConverted(flow, to, 4, from, 2, transfer.length / 2); });
}

void describe(const FixpipeBuffer& copy, Footprint& footprint) {
  footprint.require(fits(copy.bursts, 12), "at most 4095 bursts");
  footprint.require(copy.table <= 1, "table 0 or 1 in bits 19 to 16 of its destination");
  footprint.require(!infoOf(footprint.chip).tableUnitsComeInPairs || copy.table != 0 ||
                        (copy.length % 2 == 0 && (copy.bursts <= 1 || copy.dstPitch % 2 == 0)),
                    "an even length and destination pitch for quantisation factors");
  transferOf(copy, footprint.chip).describe(footprint);
}

void trace(const FixpipeBuffer& copy, Flow& flow) { transferOf(copy, flow.chip).trace(flow); }

void describe(const ScalarAtomic& atomic, Footprint& footprint) {
  describe(ScalarAccess{ScalarOp::Atomic, atomic.address, bytesOf(atomic.type)}, footprint);
}

}  // namespace npusan
