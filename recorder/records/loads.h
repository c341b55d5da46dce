// Loads and fills that lay data out for the cube. Tags 56 to 83, and 161.
//
// A fractal is 16 rows of 32 bytes. A column group is the 32 bytes of a row that one fractal holds.
#pragma once

#include "recorder/chip/registers.h"

namespace npusan {

constexpr u32 kFractalRows = 16;

constexpr u32 elementsPerBlock(Type type) { return 8 * kBlockBytes / bitsOf(type); }

// A transposing load works on the smallest square of elements that is whole fractals.
constexpr u32 fractalsPerSquare(Type type) {
  const u32 columns = elementsPerBlock(type);
  return columns < kFractalRows ? kFractalRows / columns : columns / kFractalRows;
}

// Pitches count bytes. A source line is a row, or a column if the source is column-major.
struct Nd2Nz {
  Address dst;
  Address src;
  Type type;
  u16 matrices;
  u16 rows;
  u32 columns;
  u64 srcLinePitch;
  u64 srcMatrixPitch;
  u32 dstRowPitch;
  u32 dstGroupPitch;
  u32 dstMatrixPitch;
  bool columnMajor;
  bool smallC0;  // rows of four elements, end to end
  NPUSAN_RECORD(56, "nd2nz", dst, src, type, matrices, rows, columns, srcLinePitch, srcMatrixPitch,
                dstRowPitch, dstGroupPitch, dstMatrixPitch, columnMajor, smallC0)
};
NPUSAN_RECORD_LIKE(Nd2Nz, Nd2NzV2, 57, "nd2nz_v2");
NPUSAN_RECORD_LIKE(Nd2Nz, Dn2NzV2, 58, "dn2nz_v2");

// Everything counts fractals. Transposing treats each as 16 by 16 elements of 16 bits.
struct Load2d {
  Address dst;
  Address src;
  u16 first;
  u8 repeats;
  i32 srcPitch;
  u16 dstGap;
  bool transpose;
  Type type;
  NPUSAN_RECORD(59, "load2d", dst, src, first, repeats, srcPitch, dstGap, transpose, type)
};

// A repeat transposes one square. Everything counts fractals, and the inner gaps lie within a square.
struct Load2dTranspose {
  Address dst;
  Address src;
  Type type;
  u32 first;
  u8 repeats;
  i32 srcPitch;
  u16 dstGap;
  u16 srcInnerGap;
  u16 dstInnerGap;
  NPUSAN_RECORD(60, "load2d_transpose", dst, src, type, first, repeats, srcPitch, dstGap, srcInnerGap,
                dstInnerGap)
};
NPUSAN_RECORD_LIKE(Load2dTranspose, L1Load2dTranspose, 61, "l1_load2d_transpose");

// Each fractal of weights comes with two bits of index for each weight.
struct Load2dSparse {
  static constexpr u32 kIndexBytes = kFractalBytes / 4;
  Address dst;
  Address src;
  Address indices;
  u16 first;
  u8 repeats;
  NPUSAN_RECORD(62, "load2d_sparse", dst, src, indices, first, repeats)
};

// Takes `length` neighbouring fractals from each of `lines` lines. Everything counts fractals, or
// 32-byte blocks if the destination holds MX scales.
struct Load2dV2 {
  Address dst;
  Address src;
  Type type;
  u32 firstInLine;
  u32 firstLine;
  u16 length;
  u16 lines;
  i32 srcPitch;
  u16 dstPitch;
  bool transpose;
  u8 decompression;
  NPUSAN_RECORD(63, "load2d_v2", dst, src, type, firstInLine, firstLine, length, lines, srcPitch, dstPitch,
                transpose, decompression)

  constexpr u32 unitBytes() const {
    return dst.space == Space::L0A_MX || dst.space == Space::L0B_MX ? kBlockBytes : kFractalBytes;
  }
  // In bytes from `src`. It stops rising far outside any memory.
  constexpr u64 start() const {
    constexpr u64 kFar = u64{1} << 50U;
    const u64 units = firstLine * static_cast<u64>(srcPitch < 0 ? -i64{srcPitch} : srcPitch) + firstInLine;
    return (units < kFar ? units : kFar) * unitBytes();
  }
};
NPUSAN_RECORD_LIKE(Load2dV2, L1Load2dV2, 64, "l1_load2d_v2");
NPUSAN_RECORD_LIKE(Load2dV2, L1Load2dMx, 65, "l1_load2d_mx");

// How a filter slides along the width or the height of a feature map, in pixels.
struct FilterAxis {
  u16 size;
  u8 padBefore;
  u8 padAfter;
  u16 filter;
  u8 step;
  u8 dilation;
  NPUSAN_FIELDS(size, padBefore, padAfter, filter, step, dilation)

  constexpr u32 positions() const {
    const i64 slack = i64{size} + padBefore + padAfter - i64{dilation} * (filter - 1) - 1;
    return slack < 0 || step == 0 ? 0 : static_cast<u32>(slack / step + 1);
  }
};

// Copies a window of the matrix that has a row for each position of the filter, and a column for each
// channel under each of its taps. The feature map is planes of 32-byte pixels; if a few channels are
// left over, they make a last plane of smaller pixels.
struct Load3d {
  Address dst;
  Address src;
  Type type;
  u32 channels;
  FilterAxis x;
  FilterAxis y;
  u64 firstRow;
  u64 firstColumn;
  u16 rows;
  u16 columns;
  u8 repeats;
  u16 repeatStep;  // in fractals
  bool repeatsColumns;
  bool transpose;
  u32 dstRowPitch;  // in fractals, like the next
  u32 dstGroupPitch;
  u32 pattern;
  u32 boundary;  // unless it is 0, L1 addresses from here on continue at 0
  NPUSAN_RECORD(66, "load3d", dst, src, type, channels, x, y, firstRow, firstColumn, rows, columns, repeats,
                repeatStep, repeatsColumns, transpose, dstRowPitch, dstGroupPitch, pattern, boundary)

  constexpr u64 positions() const { return u64{x.positions()} * y.positions(); }
  constexpr u64 taps() const { return u64{x.filter} * y.filter; }
  constexpr u64 fullPlanes() const { return channels / elementsPerBlock(type); }
  // 0 if there is no last plane, or none of a size that the hardware has.
  constexpr u32 lastPixelBytes() const {
    const u32 rest = channels % elementsPerBlock(type);
    return rest >= (bitsOf(type) == 4 ? 8 : 4) && (rest & (rest - 1)) == 0 ? rest * bitsOf(type) / 8 : 0;
  }
  // The extents of all repeats together.
  constexpr u64 allRows() const { return u64{rows} * (repeatsColumns && repeats > 0 ? 1 : repeats); }
  constexpr u64 allColumns() const { return u64{columns} * (repeatsColumns ? repeats : 1); }
  // The result, in fractals.
  constexpr u64 dstRows() const { return ceilDiv(transpose ? allColumns() : allRows(), kFractalRows); }
  constexpr u64 dstGroups() const {
    return ceilDiv(transpose ? allRows() : allColumns(), elementsPerBlock(type));
  }
};
NPUSAN_RECORD_LIKE(Load3d, Load3dV2, 67, "load3d_v2");
NPUSAN_RECORD_LIKE(Load3d, Load3dV1, 68, "load3d_v1");

// The length and the gap count 32-byte blocks in L1, and fractals elsewhere.
struct Set2d {
  Address dst;
  u16 repeats;
  u16 length;
  u16 gap;
  u32 pattern;
  NPUSAN_RECORD(69, "set2d", dst, repeats, length, gap, pattern)

  constexpr u32 unitBytes() const { return dst.space == Space::L1 ? kBlockBytes : kFractalBytes; }
};
NPUSAN_RECORD_LIKE(Set2d, Set2d950, 70, "set2d_950");
NPUSAN_RECORD_LIKE(Set2d, Set2d310P, 71, "set2d_310p");

// No public source gives the values that the remaining loads produce.

// In pixels. Which bytes of GM it reads is not known.
struct LoadImage {
  Address dst;
  u32 pixelBytes;
  u32 width;
  u32 height;
  u16 left;
  u16 top;
  u32 srcWidth;
  u8 topPad;
  u8 bottomPad;
  u16 leftPad;
  u16 rightPad;
  NPUSAN_RECORD(72, "load_image", dst, pixelBytes, width, height, left, top, srcWidth, topPad, bottomPad,
                leftPad, rightPad)
};

// Fills a table inside the core.
struct LoadTable {
  Address src;
  u32 bytes;
  u8 alignment;
  NPUSAN_RECORD(73, "load_smask", src, bytes, alignment)
};
NPUSAN_RECORD_LIKE(LoadTable, DecompressHeader, 74, "decompress_header");
NPUSAN_RECORD_LIKE(LoadTable, UnzipIndex, 75, "unzip_index");

// Unpacks whole fractals. How many, and from where beyond `src`, is in an index whose format is not public.
struct Unzip {
  Address dst;
  Address src;
  NPUSAN_RECORD(161, "unzip", dst, src)
};

// A repeat widens 2-bit weights to one fractal.
struct LoadB2 {
  Address dst;
  Address src;
  Type type;
  u8 repeats;
  NPUSAN_RECORD(76, "load_b2", dst, src, type, repeats)
};

// Writes four matrices, with a gap in fractals between them.
struct WinogradA {
  Address dst;
  Address src;
  Type type;
  u16 width;
  u16 height;
  u16 channels;
  u16 rows;
  u16 columns;
  u8 dstGap;
  NPUSAN_RECORD(77, "winograd_a", dst, src, type, width, height, channels, rows, columns, dstGap)
};

// A repeat turns nine fractals into four. Pitches count fractals.
struct WinogradB {
  Address dst;
  Address src;
  u8 repeats;
  u16 srcPitch;
  u8 dstPitch;
  u8 dstInnerPitch;
  NPUSAN_RECORD(78, "winograd_b", dst, src, repeats, srcPitch, dstPitch, dstInnerPitch)
};

using LoadRecords =
    TypeList<Nd2Nz, Nd2NzV2, Dn2NzV2, Load2d, Load2dTranspose, L1Load2dTranspose, Load2dSparse, Load2dV2,
             L1Load2dV2, L1Load2dMx, Load3d, Load3dV2, Load3dV1, Set2d, Set2d950, Set2d310P, LoadImage,
             LoadTable, DecompressHeader, UnzipIndex, LoadB2, WinogradA, WinogradB, Unzip>;

}  // namespace npusan
