// Transposition.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

constexpr i64 kTileBytes = blocks(kTileRows);

// The functions give the address of each of the 16 rows.
template <class DstRow, class SrcRow>
void traceTile(Flow& flow, i64 size, i64 rowBytes, DstRow dstRow, SrcRow srcRow) {
  for (i64 row = 0; row < kTileRows; ++row) {
    if (!flow.undefined(srcRow(row), rowBytes)) continue;
    for (i64 column = 0; column * size < rowBytes; ++column) {
      const i64 place = (column * kTileRows + row) * size;
      flow.copy(dstRow(place / rowBytes) + place % rowBytes, srcRow(row) + column * size, size);
    }
  }
}

// How far the rows of a repeat lie from the listed addresses.
i64 shiftOf(const TransposeBlocks& in, const BlockList& list, i64 repeat) {
  return (in.firstRepeat() + repeat) * blocks(list.repeatStride) + (list.highHalf ? in.rowBytes() : 0);
}

}  // namespace

void describe(const Transpose& in, Footprint& footprint) {
  footprint.reads(inUb(in.src)).add(0, kTileBytes);
  footprint.writes(inUb(in.dst)).add(0, kTileBytes);
}

void trace(const Transpose& in, Flow& flow) {
  const auto rowsAt = [](u64 tile) { return [tile](i64 row) { return inUb(tile + blocks(row)); }; };
  traceTile(flow, sizeof(u16), kBlockBytes, rowsAt(in.dst), rowsAt(in.src));
}

// What it loads become addresses.
void describe(const LoadBlockList& in, Footprint& footprint) {
  footprint.reads(inUb(in.src)).add(in.highHalf ? LoadBlockList::kBytes : 0, LoadBlockList::kBytes)->demand =
      Demand::AllDefined;
}

void describe(const TransposeBlocks& in, Footprint& footprint) {
  footprint.require(in.dst.reg % 2 == 0 && in.src.reg % 2 == 0, "even address registers");
  const auto addList = [&in](const Footprint::Builder& operand, const BlockList& list) {
    addScattered(operand, {std::begin(list.addresses), std::end(list.addresses)}, shiftOf(in, list, 0),
                 in.rowBytes(), {in.repeats, blocks(list.repeatStride)});
  };
  addList(footprint.reads(inUb(std::ranges::min(in.src.addresses))), in.src);
  addList(footprint.writes(inUb(std::ranges::min(in.dst.addresses))), in.dst);

  if (!comesNearDst(footprint, 0)) return;
  const auto rowsOf = [&in](const BlockList& list) {
    return [&in, &list](i64 repeat, std::vector<Range>& bytes) {
      for (const u32 address : list.addresses)
        bytes.push_back(Region(address + shiftOf(in, list, repeat), in.rowBytes()).span());
    };
  };
  checkOverlap(footprint, in.repeats, rowsOf(in.dst), rowsOf(in.src));
}

void trace(const TransposeBlocks& in, Flow& flow) {
  for (i64 repeat = 0; repeat < in.repeats; ++repeat) {
    const auto rowsOf = [&](const BlockList& list) {
      return
          [&list, shift = shiftOf(in, list, repeat)](i64 row) { return inUb(list.addresses[row] + shift); };
    };
    traceTile(flow, std::min<i64>(bytesOf(in.type), sizeof(u32)), in.rowBytes(), rowsOf(in.dst),
              rowsOf(in.src));
  }
}

void describe(const TransposeMatrix& in, Footprint& footprint) {
  const i64 bytes = i64{in.rows} * in.columns * bytesOf(in.type);
  footprint.reads(inUb(in.src)).add(0, bytes);
  footprint.writes(inUb(in.dst)).add(0, bytes);
  requireDisjoint(footprint, 0);
}

void trace(const TransposeMatrix& in, Flow& flow) {
  const i64 size = bytesOf(in.type);
  for (i64 row = 0; row < in.rows; ++row) {
    const Address start = inUb(in.src + row * in.columns * size);
    if (!flow.undefined(start, in.columns * size)) continue;
    for (i64 column = 0; column < in.columns; ++column)
      flow.copy(inUb(in.dst + (column * in.rows + row) * size), start + column * size, size);
  }
}

}  // namespace npusan
