// Loads and fills that lay data out for the cube.
#include "emulator/execute/moves.h"
#include "emulator/execute/moves/numbers.h"
#include "emulator/execute/moves/sweep.h"

namespace npusan::model {
namespace {

constexpr u64 fractals(i64 count) { return static_cast<u64>(count) * kFractalBytes; }

// A square's fractals are stacked if its rows fit in one, and side by side if they do not.
template <u32 Width>
void transposeElements(u8* __restrict out, const u8* __restrict in) {
  constexpr u32 kColumns = 8 * kBlockBytes / Width;
  constexpr u32 kSide = std::max(kColumns, kFractalRows);
  const auto indexAt = [](u32 row, u32 column) {
    return (column / kColumns * kFractalRows + row) * kColumns + column % kColumns;
  };
  for (u32 i = 0; i < kSide; ++i) {
#pragma unroll 16
    for (u32 j = 0; j < kSide; ++j)
      setElement(out, indexAt(i, j), Width, elementAt(in, indexAt(j, i), Width));
  }
}

// The pitches are those between the square's fractals.
void transposeSquare(Core& core, Type type, Address dst, u64 dstPitch, Address src, u64 srcPitch) {
  u8 in[4 * kFractalBytes];
  u8 out[sizeof in];
  const u32 count = fractalsPerSquare(type);
  std::fill_n(out, fractals(count), 0);
  for (u32 i = 0; i < count; ++i) core.read(src + i * srcPitch, in + fractals(i), kFractalBytes);
  switch (bitsOf(type)) {
    case 4: transposeElements<4>(out, in); break;
    case 8: transposeElements<8>(out, in); break;
    case 16: transposeElements<16>(out, in); break;
    default: transposeElements<32>(out, in);
  }
  for (u32 i = 0; i < count; ++i) core.write(dst + i * dstPitch, out + fractals(i), kFractalBytes);
}

}  // namespace

void execute(Core& core, const Nd2Nz& load) {
  const u64 size = bytesOf(load.type);
  const u64 groupColumns = load.smallC0 ? 4 : elementsPerBlock(load.type);
  const u64 pieceBytes = groupColumns * size;
  const u64 groups = ceilDiv(load.columns, groupColumns);
  const bool wholePieces = !load.smallC0 && !load.columnMajor && load.columns % groupColumns == 0;
  if (wholePieces && load.matrices == 1 &&
      copyPieces(core, load.dst, load.src, kBlockBytes, {load.rows, load.dstRowPitch, load.srcLinePitch},
                 {groups, load.dstGroupPitch, kBlockBytes}))
    return;
  const Step rows = load.smallC0 ? Step{roundUp(load.rows * pieceBytes, kBlockBytes) / pieceBytes, pieceBytes}
                                 : Step{load.rows, load.dstRowPitch};
  sweep(core, load.dst, pieceBytes,
        {{load.matrices, load.dstMatrixPitch},
         rows,
         {load.smallC0 && groups > 0 ? 1 : groups, load.dstGroupPitch}},
        [&](Address to, u64 matrix, u64 row, u64 group) {
          const Address from = load.src + matrix * load.srcMatrixPitch;
          const u64 first = group * groupColumns;
          const u64 count = row < load.rows ? std::min(groupColumns, load.columns - first) : 0;
          u8 piece[kBlockBytes] = {};
          if (load.columnMajor) {
            for (u64 i = 0; i < count; ++i)
              core.read(from + (first + i) * load.srcLinePitch + row * size, piece + i * size, size);
          } else {
            core.read(from + row * load.srcLinePitch + first * size, piece, count * size);
          }
          core.write(to, piece, pieceBytes);
        });
}

void execute(Core& core, const Load2d& load) {
  const Address src = load.src + fractals(load.first);
  const CopyStep repeats{load.repeats, fractals(load.dstGap + 1), fractals(load.srcPitch)};
  if (!load.transpose) return copyBursts(core, load.dst, src, kFractalBytes, repeats);
  sweep(core, load.dst, kFractalBytes, {{repeats.count, repeats.dstPitch}}, [&](Address to, u64 repeat) {
    transposeSquare(core, Type::U16, to, 0, src + repeat * repeats.srcPitch, 0);
  });
}

void execute(Core& core, const Load2dTranspose& load) {
  sweep(core, load.dst, kFractalBytes, {{load.repeats, fractals(load.dstGap + 1)}},
        [&](Address to, u64 repeat) {
          transposeSquare(core, load.type, to, fractals(load.dstInnerGap + 1),
                          load.src + fractals(load.first) + repeat * fractals(load.srcPitch),
                          fractals(load.srcInnerGap + 1));
        });
}

void execute(Core& core, const Load2dSparse& load) {
  constexpr u64 kIndexBytes = Load2dSparse::kIndexBytes;
  std::vector<u8>& indices = core.sparseIndices;
  indices.resize(bufferSize(core.state.chip, core.kind(), Space::L0B) / 4);
  sweep(core, load.dst, kFractalBytes, {{load.repeats, kFractalBytes}}, [&](Address to, u64 repeat) {
    core.copy(to, load.src + fractals(load.first) + repeat * kFractalBytes, kFractalBytes);
    if (to.offset / 4 + kIndexBytes <= indices.size())
      core.read(load.indices + (load.first + repeat) * kIndexBytes, &indices[to.offset / 4], kIndexBytes);
  });
}

// A line is a column of fractals, so transposing turns its fractals into lines.
void execute(Core& core, const Load2dV2& load) {
  const u64 unit = load.unitBytes();
  const Address src = load.src + load.start();
  const u64 srcPitch = unit * load.srcPitch;
  const u64 dstPitch = unit * load.dstPitch;
  if (!load.transpose)
    return copyBursts(core, load.dst, src, unit * load.length, {load.lines, dstPitch, srcPitch});
  const bool wide = bitsOf(load.type) == 32;
  const u64 height = wide ? 1 : fractalsPerSquare(load.type);
  const u64 width = wide ? 2 : 1;
  sweep(core, load.dst, unit, {{load.length / height, width * dstPitch}, {load.lines / width, height * unit}},
        [&](Address to, u64 down, u64 across) {
          transposeSquare(core, load.type, to, wide ? dstPitch : unit,
                          src + down * height * unit + across * width * srcPitch, wide ? srcPitch : unit);
        });
}

void execute(Core& core, const Set2d& fill) {
  const u64 unit = fill.unitBytes();
  u8 piece[kFractalBytes];
  repeatPattern(piece, unit, fill.pattern);
  sweep(core, fill.dst, unit, {{fill.repeats, unit * (fill.length + fill.gap)}, {fill.length, unit}},
        [&](Address to, u64 /*repeat*/, u64 /*piece*/) { core.write(to, piece, unit); });
}

}  // namespace npusan::model
