// Loads and fills that lay data out for the cube.
#include <bit>

#include "host_analyzer/footprint/moves.h"
#include "host_analyzer/footprint/moves/strided.h"

namespace npusan {
namespace {

// A source element at row i and column j goes to row j and column i. The pitches are those between
// the square's fractals, which are stacked unless the elements have 32 bits.
void traceSquare(Flow& flow, Type type, Address dst, i64 dstPitch, Address src, i64 srcPitch) {
  const i64 c0 = elementsPerBlock(type);
  const i64 size = bytesOf(type);
  const auto offsetOf = [&](i64 row, i64 column, i64 pitch) {
    return (row / kFractalRows + column / c0) * pitch + blocks(row % kFractalRows) +
           column % c0 * bitsOf(type) / 8;
  };
  const i64 side = std::max<i64>(c0, kFractalRows);
  for (i64 row = 0; row < side; ++row) {
    for (i64 first = 0; first < side; first += c0) {
      if (!flow.undefined(src + offsetOf(row, first, srcPitch), kBlockBytes)) continue;
      for (i64 column = first; column < first + c0; ++column)
        flow.copy(dst + offsetOf(column, row, dstPitch), src + offsetOf(row, column, srcPitch), size);
    }
  }
}

// Squares of fractals. The innermost loop steps through one, and the others from one to the next.
void traceSquares(Flow& flow, Type type, Transfer transfer) {
  const Loop inner = std::exchange(transfer.loops[0], {});
  forEachTurn(transfer.dst, transfer.src + transfer.srcOffset, transfer.loops, [&](Address to, Address from) {
    traceSquare(flow, type, to, inner.dstPitch, from, inner.srcPitch);
  });
}

Transfer transferOf(const Load2d& load) {
  return {load.dst,
          load.src,
          kFractalBytes,
          {Loop{}, Loop{load.repeats, fractals(load.srcPitch), fractals(load.dstGap + 1)}},
          fractals(load.first)};
}

Transfer transferOf(const Load2dTranspose& load) {
  const Loop square{fractalsPerSquare(load.type), fractals(load.srcInnerGap + 1),
                    fractals(load.dstInnerGap + 1)};
  return {load.dst,
          load.src,
          kFractalBytes,
          {square, Loop{load.repeats, fractals(load.srcPitch), fractals(load.dstGap + 1)}},
          fractals(load.first)};
}

bool writesTwice(const Load2dTranspose& load) {
  for (u32 i = 1; i < fractalsPerSquare(load.type); ++i) {
    const u32 distance = i * (load.dstInnerGap + 1U);
    if (distance % (load.dstGap + 1U) == 0 && distance / (load.dstGap + 1U) < load.repeats) return true;
  }
  return false;
}

Transfer transferOf(const Load2dSparse& load) {
  return {load.dst, load.src, fractals(load.repeats), {}, fractals(load.first)};
}

Transfer transferOf(const Load2dV2& load) {
  const i64 unit = load.unitBytes();
  const i64 src = unit * load.srcPitch;
  const i64 dst = unit * load.dstPitch;
  Transfer transfer{
      load.dst, load.src, unit * load.length, {Loop{load.lines, src, dst}}, static_cast<i64>(load.start())};
  transfer.dstAlignment = unit == kBlockBytes ? kBlockBytes : 0;
  if (!load.transpose) return transfer;
  const i64 square = fractalsPerSquare(load.type);
  transfer.length = transfer.fetched = transfer.written = unit;
  if (bitsOf(load.type) == 32) {
    transfer.loops = {
        {{square, src, dst}, {load.lines / square, square * src, unit}, {load.length, unit, square * dst}}};
  } else {
    transfer.loops = {
        {{square, unit, unit}, {load.lines, src, square * unit}, {load.length / square, square * unit, dst}}};
  }
  return transfer;
}

}  // namespace

void describe(const Nd2Nz& load, Footprint& footprint) {
  constexpr i64 kMost = 16384;
  const i64 size = bytesOf(load.type);
  if (infoOf(footprint.chip).wideNdToNz) {
    footprint.require(load.columns >> 21U == 0, "fewer than 2^21 columns");
    footprint.require((load.srcLinePitch | load.srcMatrixPitch) >> 40U == 0, "source pitches below 2^40");
    footprint.require(load.srcLinePitch % size == 0, "a source pitch of whole elements");
    footprint.require(!load.smallC0 || load.columns <= 4, "at most 4 columns in small-C0 mode");
  } else {
    footprint.require(load.matrices <= 4095, "at most 4095 matrices");
    footprint.require(load.rows <= kMost && std::max(load.dstRowPitch, load.dstGroupPitch) <= blocks(kMost),
                      "a row count and destination pitches of at most 16384");
  }
  const Loop matrices{load.matrices, scaled(load.srcMatrixPitch, 1), load.dstMatrixPitch};
  const Loop lines{load.columnMajor ? load.columns : load.rows, scaled(load.srcLinePitch, 1)};
  addTurns(footprint.reads(load.src), 0, size * (load.columnMajor ? load.rows : load.columns),
           std::array{lines, matrices}, &Loop::srcPitch);
  const Loop groups{static_cast<i64>(ceilDiv(load.columns * size, kBlockBytes)), 0, load.dstGroupPitch};
  if (load.smallC0 && load.columns > 0) {
    addTurns(footprint.writes(load.dst), 0, static_cast<i64>(roundUp(4 * size * load.rows, kBlockBytes)),
             std::array{matrices}, &Loop::dstPitch);
  } else {
    addTurns(footprint.writes(load.dst), 0, kBlockBytes,
             std::array{Loop{load.rows, 0, load.dstRowPitch}, groups, matrices}, &Loop::dstPitch);
  }
}

void trace(const Nd2Nz& load, Flow& flow) {
  const i64 size = bytesOf(load.type);
  const i64 linePitch = scaled(load.srcLinePitch, 1);
  const i64 c0 = elementsPerBlock(load.type);
  const i64 columnPitch = load.columnMajor ? linePitch : size;
  const Loop rows{load.rows, load.columnMajor ? size : linePitch, load.smallC0 ? 4 * size : load.dstRowPitch};
  const Loop matrices{load.matrices, scaled(load.srcMatrixPitch, 1), load.dstMatrixPitch};
  const auto traceGroups = [&](i64 first, i64 count, i64 columns) {
    const i64 groupPitch = scaled(columnPitch, c0);
    const Loop elements = load.columnMajor ? Loop{columns, columnPitch, size} : Loop{columns > 0 ? 1 : 0};
    forEachTurn(
        load.dst + static_cast<u64>(first) * load.dstGroupPitch,
        load.src + static_cast<u64>(first) * groupPitch,
        std::array{elements, rows, Loop{count, groupPitch, load.dstGroupPitch}, matrices},
        [&](Address to, Address from) { flow.copy(to, from, load.columnMajor ? size : columns * size); });
  };
  traceGroups(0, load.columns / c0, c0);
  traceGroups(load.columns / c0, 1, load.columns % c0);
}

void describe(const Load2d& load, Footprint& footprint) {
  footprint.require(!load.transpose || load.type == Type::Void || bitsOf(load.type) == 16,
                    "elements of 16 bits when it transposes");
  transferOf(load).describe(footprint);
}

void trace(const Load2d& load, Flow& flow) {
  load.transpose ? traceSquares(flow, Type::U16, transferOf(load)) : transferOf(load).trace(flow);
}

void describe(const Load2dTranspose& load, Footprint& footprint) {
  footprint.require(load.repeats == 0 || load.first + i64{load.srcPitch} * (load.repeats - 1) >= 0,
                    "a source index that does not fall below 0");
  footprint.require(!writesTwice(load), "gaps that put each fractal in a place of its own");
  transferOf(load).describe(footprint);
}

void trace(const Load2dTranspose& load, Flow& flow) { traceSquares(flow, load.type, transferOf(load)); }

// The indices go to a buffer that nothing else can name.
void describe(const Load2dSparse& load, Footprint& footprint) {
  constexpr i64 kIndexBytes = Load2dSparse::kIndexBytes;
  footprint.reads(load.indices).add(kIndexBytes * load.first, kIndexBytes * load.repeats);
  transferOf(load).describe(footprint);
}

// A weight with an undefined index is as good as undefined.
void trace(const Load2dSparse& load, Flow& flow) {
  constexpr i64 kIndexBytes = Load2dSparse::kIndexBytes;
  transferOf(load).trace(flow);
  traceConverted(flow, load.dst, 4, load.indices + kIndexBytes * load.first, 1, kIndexBytes * load.repeats);
}

void describe(const Load2dV2& load, Footprint& footprint) {
  footprint.require(load.src.space != Space::GM || std::max({load.length, load.lines, load.dstPitch}) <= 4095,
                    "steps and a destination pitch of at most 4095");
  footprint.require(
      !load.transpose ||
          (bitsOf(load.type) == 32 ? load.lines : load.length) % fractalsPerSquare(load.type) == 0,
      "steps that make whole squares when it transposes");
  if (load.decompression != 0) footprint.unknownOption = "decompression";
  transferOf(load).describe(footprint);
}

void trace(const Load2dV2& load, Flow& flow) {
  load.transpose ? traceSquares(flow, load.type, transferOf(load)) : transferOf(load).trace(flow);
}

void describe(const Set2d& fill, Footprint& footprint) {
  const i64 unit = fill.unitBytes();
  footprint.writes(fill.dst).add(0, unit * fill.length, {{fill.repeats, unit * (fill.length + fill.gap)}});
}

void describe(const LoadImage& load, Footprint& footprint) {
  const u64 width = u64{load.width} + load.leftPad + load.rightPad;
  const u64 height = u64{load.height} + load.topPad + load.bottomPad;
  footprint.writes(load.dst).add(0, scaled(scaled(width, height), load.pixelBytes));
}

void describe(const LoadTable& load, Footprint& footprint) {
  footprint.reads(load.src, std::bit_floor<u32>(load.alignment)).add(0, load.bytes);
}

// Only its first fractal is sure.
void describe(const Unzip& load, Footprint& footprint) {
  footprint.writes(load.dst).add(0, kFractalBytes);
  footprint.unknownOption = "the size in its index";
  footprint.writesMore = true;
}

void describe(const LoadB2& load, Footprint& footprint) {
  const u64 packedBytes = kFractalBytes * 2 / bitsOf(load.type);
  footprint.reads(load.src).add(0, static_cast<i64>(roundUp(load.repeats * packedBytes, kFractalBytes)));
  footprint.writes(load.dst).add(0, fractals(load.repeats));
}

// Which part of the feature map it reads is not known, so all of it counts.
void describe(const WinogradA& load, Footprint& footprint) {
  const i64 matrix = bytesIn(i64{load.rows} * load.columns, load.type);
  footprint.require(matrix % kFractalBytes == 0, "a matrix of whole fractals");
  if (matrix == 0) return;
  footprint.reads(load.src).add(0, bytesIn(i64{load.width} * load.height * load.channels, load.type));
  footprint.writes(load.dst).add(0, matrix, {{4, matrix + fractals(load.dstGap)}});
}

void describe(const WinogradB& load, Footprint& footprint) {
  footprint.reads(load.src).add(0, fractals(9), {{load.repeats, fractals(load.srcPitch)}});
  footprint.writes(load.dst).add(
      0, kFractalBytes, {{4, fractals(load.dstInnerPitch)}, {load.repeats, fractals(load.dstPitch)}});
}

}  // namespace npusan
