// Decoders of the loads and fills that lay data out for the cube.
#pragma once

#include "plugin/decode/move_operands.h"
#include "plugin/decode/scalar.h"
#include "recorder/records/loads.h"

namespace npusan::decode {

constexpr Nd2Nz nd2nz(const Context& /*at*/, AnyDst dst, AnySrc src, u8 /*sid*/, u16 matrices, u16 rows,
                      u16 columns, u16 srcMatrixPitch, u16 srcRowPitch, u16 dstGroupPitch, u16 dstRowPitch,
                      u16 dstMatrixPitch) {
  const u32 size = bytesOf(dst.type);
  return {dst,
          src,
          dst.type,
          matrices,
          rows,
          columns,
          u64{srcRowPitch} * size,
          u64{srcMatrixPitch} * size,
          dstRowPitch * kBlockBytes,
          dstGroupPitch * kBlockBytes,
          dstMatrixPitch * size,
          false,
          false};
}

constexpr Nd2Nz nd2nzPacked(const Context& at, AnyDst dst, AnySrc src, u64 c0, u64 c1) {
  return nd2nz(at, dst, src, 0, bits(c0, 15, 4), bits(c0, 31, 16), bits(c0, 47, 32), bits(c0, 63, 48),
               bits(c1, 15, 0), bits(c1, 31, 16), bits(c1, 47, 32), bits(c1, 63, 48));
}

template <class Family>
constexpr Family nd2nzV2(const Context& at, Dst dst, Src src, u8 /*sid*/, u64 srcLinePitch, u8 /*l2*/,
                         u16 rows, u32 columns, u64 srcMatrixPitch, bool smallC0) {
  const u64 layout = at[Register::Mte2NzPara];
  const auto pitchAt = [layout](unsigned low) -> u32 { return bits(layout, low + 15, low) * kBlockBytes; };
  return {Nd2Nz{dst, src, dst.type, static_cast<u16>(layout), rows, columns, srcLinePitch, srcMatrixPitch,
                pitchAt(16), pitchAt(32), pitchAt(48), __is_same(Family, Dn2NzV2), smallC0}};
}

template <class Family>
constexpr Family nd2nzV2Packed(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return nd2nzV2<Family>(at, dst, src, 0, bits(c0, 43, 4), 0, bits(c0, 63, 48), bits(c1, 20, 0),
                         bits(c1, 60, 21), bit(c1, 61));
}

constexpr i32 directed(u32 pitch, bool descending) {
  return descending ? -static_cast<i32>(pitch) : static_cast<i32>(pitch);
}

// From L1. Loads from GM have the same forms without `transpose`.
constexpr Load2d load2d(const Context& /*at*/, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch,
                        u16 dstGap, u8 /*sid*/, bool transpose, Direction direction) {
  return {dst, src, first, repeats, directed(srcPitch, direction.value != 0), dstGap, transpose, dst.type};
}
constexpr Load2d load2dWaiting(const Context& at, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch,
                               u16 dstGap, u8 sid, bool /*hardwareWait*/, bool transpose,
                               Direction direction) {
  return load2d(at, dst, src, first, repeats, srcPitch, dstGap, sid, transpose, direction);
}
constexpr Load2d load2dDense(const Context& at, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch, u8 sid,
                             bool transpose) {
  return load2d(at, dst, src, first, repeats, srcPitch, 0, sid, transpose, {at, 0});
}
constexpr Load2d load2dPacked(const Context& at, Dst dst, Src src, u64 c, bool transpose,
                              Direction direction) {
  return load2d(at, dst, src, bits(c, 15, 0), bits(c, 23, 16), bits(c, 39, 24), bits(c, 59, 44), 0, transpose,
                direction);
}
constexpr Load2d load2dPackedRising(const Context& at, Dst dst, Src src, u64 c, bool transpose) {
  return load2dPacked(at, dst, src, c, transpose, {at, 0});
}

constexpr Load2d gmLoad2d(const Context& at, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch,
                          u16 dstGap, u8 sid, Direction direction) {
  return load2d(at, dst, src, first, repeats, srcPitch, dstGap, sid, false, direction);
}
constexpr Load2d gmLoad2dWaiting(const Context& at, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch,
                                 u16 dstGap, u8 sid, bool /*hardwareWait*/, Direction direction) {
  return gmLoad2d(at, dst, src, first, repeats, srcPitch, dstGap, sid, direction);
}
constexpr Load2d gmLoad2dDense(const Context& at, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch,
                               u8 sid, Direction direction) {
  return gmLoad2d(at, dst, src, first, repeats, srcPitch, 0, sid, direction);
}
constexpr Load2d gmLoad2dDenseRising(const Context& at, Dst dst, Src src, u16 first, u8 repeats, u16 srcPitch,
                                     u8 sid) {
  return load2dDense(at, dst, src, first, repeats, srcPitch, sid, false);
}
constexpr Load2d gmLoad2dPacked(const Context& at, Dst dst, Src src, u64 c, Direction direction) {
  return load2dPacked(at, dst, src, c, false, direction);
}
constexpr Load2d gmLoad2dPackedRising(const Context& at, Dst dst, Src src, u64 c) {
  return load2dPackedRising(at, dst, src, c, false);
}

// The 910B's source operands count squares.
constexpr Load2dTranspose transposeSquares(const Context& /*at*/, Dst dst, Src src, u16 first, u8 repeats,
                                           u16 srcPitch, u16 dstGap, bool descending, u16 dstInnerGap) {
  const u32 square = fractalsPerSquare(dst.type);
  return {dst,    src, dst.type,   first * square, repeats, directed(srcPitch * square, descending),
          dstGap, 0,   dstInnerGap};
}

constexpr Load2dTranspose transposeSquaresPacked(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return transposeSquares(at, dst, src, bits(c0, 15, 0), bits(c0, 23, 16), bits(c0, 39, 24), bits(c0, 59, 44),
                          bit(c0, 63), bits(c1, 15, 0));
}

constexpr L1Load2dTranspose transposeFractals(const Context& /*at*/, Dst dst, Src src, u16 first, u8 repeats,
                                              u16 srcPitch, u16 dstGap, bool descending, u16 dstInnerGap,
                                              u16 srcInnerGap) {
  return {
      {dst, src, dst.type, first, repeats, directed(srcPitch, descending), dstGap, srcInnerGap, dstInnerGap}};
}

constexpr L1Load2dTranspose transposeFractalsPacked(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return transposeFractals(at, dst, src, bits(c0, 15, 0), bits(c0, 23, 16), bits(c0, 39, 24),
                           bits(c0, 59, 44), bit(c0, 63), bits(c1, 15, 0), bits(c1, 31, 16));
}

// The source operand holds two addresses.
constexpr Load2dSparse loadSparse(const Context& /*at*/, Dst dst, Src src, u16 first, u8 repeats) {
  return {dst, {src.space, bits(src.offset, 31, 0)}, {src.space, bits(src.offset, 63, 32)}, first, repeats};
}

constexpr Load2dSparse loadSparsePacked(const Context& at, Dst dst, Src src, u64 c) {
  return loadSparse(at, dst, src, bits(c, 15, 0), bits(c, 23, 16));
}

constexpr Load2dV2 gmLoad2dV2(const Context& at, Dst dst, Src src, u32 firstInLine, u32 firstLine,
                              u16 dstPitch, u16 length, u16 lines, u8 /*sid*/, u8 decompression, u8 /*l2*/) {
  const auto srcPitch = static_cast<i32>(at[Register::Mte2SrcPara]);
  return {dst,   src,      dst.type, firstInLine, firstLine,    length,
          lines, srcPitch, dstPitch, false,       decompression};
}

constexpr Load2dV2 gmLoad2dV2Packed(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return gmLoad2dV2(at, dst, src, bits(c0, 31, 0), bits(c0, 63, 32), bits(c1, 11, 0), bits(c1, 23, 12),
                    bits(c1, 35, 24), 0, 0, 0);
}

constexpr L1Load2dV2 l1Load2dV2(const Context& /*at*/, Dst dst, Src src, u16 firstInLine, u16 firstLine,
                                u8 length, u8 lines, i16 srcPitch, u16 dstPitch, bool transpose) {
  return {{dst, src, dst.type, firstInLine, firstLine, length, lines, srcPitch, dstPitch, transpose, 0}};
}

constexpr L1Load2dV2 l1Load2dV2Packed(const Context& at, Dst dst, Src src, u64 c0, u64 c1, bool transpose) {
  return l1Load2dV2(at, dst, src, bits(c0, 15, 0), bits(c0, 31, 16), bits(c0, 39, 32), bits(c0, 47, 40),
                    static_cast<i16>(c1), bits(c1, 31, 16), transpose);
}

constexpr L1Load2dMx loadScales(const Context& /*at*/, DstOffset dst, Src src, u16 firstLine, u16 firstInLine,
                                u8 lines, u8 length, u16 srcPitch, u16 dstPitch) {
  return {{dst, src, dst.type, firstInLine, firstLine, length, lines, srcPitch, dstPitch, false, 0}};
}

constexpr L1Load2dMx loadScalesPacked(const Context& at, DstOffset dst, Src src, u64 c0, u64 c1) {
  return loadScales(at, dst, src, bits(c0, 15, 0), bits(c0, 31, 16), bits(c0, 39, 32), bits(c0, 47, 40),
                    bits(c1, 15, 0), bits(c1, 31, 16));
}

// What every load3d takes from the special registers, and its filter.
constexpr Load3d slidingFilter(const Context& at, Dst dst, Src src, bool useB, u16 width, u16 height,
                               u8 stepX, u8 stepY, u8 dilationX, u8 dilationY) {
  const bool cutsSource = chipHas<&ChipInfo::load3dSourceIs32Bits>(at.core.chip);
  const bool usesPaddingB = useB && chipHas<&ChipInfo::load3dHasPaddingB>(at.core.chip);
  const u64 map = at[useB ? Register::FmatrixB : Register::Fmatrix];
  const auto byteAt = [map](unsigned low) { return static_cast<u8>(map >> low); };
  Load3d load{};
  load.dst = dst;
  load.src = {src.space, cutsSource ? bits(src.offset, 31, 0) : src.offset};
  load.type = dst.type;
  load.x = {static_cast<u16>(map), byteAt(32), byteAt(40), width, stepX, dilationX};
  load.y = {static_cast<u16>(map >> 16U), byteAt(48), byteAt(56), height, stepY, dilationY};
  load.pattern =
      patternOf(at[usesPaddingB ? Register::PaddingB : Register::Padding], bitsOf(dst.type) == 32 ? 32 : 16);
  load.boundary = at[Register::L1Boundary];
  return load;
}

template <class Family>
constexpr Family load3d(const Context& at, Dst dst, Src src, u16 columns, u16 rows, u16 firstColumn,
                        u16 firstRow, u8 stepX, u8 stepY, u8 width, u8 height, u8 dilationX, u8 dilationY,
                        bool wider, bool higher, bool transpose, bool useB, u16 channels) {
  constexpr bool kSecondVersion = __is_same(Family, Load3dV2);
  const u64 repeat = at[useB && kSecondVersion ? Register::L3dRptB : Register::L3dRpt];
  Load3d load = slidingFilter(at, dst, src, useB, width + (wider ? 256 : 0), height + (higher ? 256 : 0),
                              stepX, stepY, dilationX, dilationY);
  load.channels = channels;
  load.firstRow = firstRow;
  load.firstColumn = firstColumn;
  load.rows = rows;
  load.columns = columns;
  load.repeats = bits(repeat, 23, 16);
  load.repeatStep = bits(repeat, 15, 0);
  load.repeatsColumns = bit(repeat, 24);
  load.transpose = transpose || dst.space == Space::L0B;
  load.dstRowPitch = load.dstGroupPitch = 1;
  if (kSecondVersion) {
    load.dst = dst + bits(repeat, 63, 48) * kFractalBytes;
    load.dstGroupPitch = bits(repeat, 47, 32);
  } else if (dst.space == Space::L0B) {
    load.dstGroupPitch = load.dstRows();
  } else {
    load.dstRowPitch = load.dstGroups();
  }
  return {load};
}

template <class Family>
constexpr Family load3dPacked(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return load3d<Family>(at, dst, src, bits(c0, 15, 0), bits(c0, 31, 16), bits(c0, 47, 32), bits(c0, 63, 48),
                        bits(c1, 5, 0), bits(c1, 11, 6), bits(c1, 19, 12), bits(c1, 27, 20), bits(c1, 35, 28),
                        bits(c1, 43, 36), bit(c1, 44), bit(c1, 45), bit(c1, 46), bit(c1, 47),
                        bits(c1, 63, 48));
}

constexpr Load3d load3dShort(const Context& at, Dst dst, Src src, u16 columns, u16 rows, u16 firstColumn,
                             u16 firstRow, u8 stepX, u8 stepY, u8 width, u8 height, u8 dilationX,
                             u8 dilationY, bool transpose, u16 channels) {
  return load3d<Load3d>(at, dst, src, columns, rows, firstColumn, firstRow, stepX, stepY, width, height,
                        dilationX, dilationY, false, false, transpose, false, channels);
}

// The first generation makes one fractal a repeat, and names its start by the filter's corner and tap.
constexpr Load3dV1 load3dV1(const Context& at, Dst dst, Src src, u8 tapX, u8 tapY, i16 left, i16 top,
                            u16 plane, u8 stepX, u8 stepY, u8 width, u8 height, u8 dilationX, u8 dilationY,
                            u8 dstPitch, u8 repeatsRows, u8 repeats, u8 smallChannels) {
  const auto positionAt = [](i32 corner, const FilterAxis& axis) -> u64 {
    return axis.step == 0 || corner < -axis.padBefore ? 0 : (corner + axis.padBefore) / axis.step;
  };
  const u32 c0 = elementsPerBlock(dst.type);
  Load3d load = slidingFilter(at, dst, src, false, width, height, stepX, stepY, dilationX, dilationY);
  // It is not told how many planes there are, so take as many as it could reach.
  load.channels = smallChannels != 0 ? c0 / 4 : (plane + repeats + 1) * c0;
  load.firstRow = positionAt(top, load.y) * load.x.positions() + positionAt(left, load.x);
  load.firstColumn = (plane * load.taps() + u64{tapY} * width + tapX) * (smallChannels != 0 ? c0 / 4 : c0);
  load.rows = kFractalRows;
  load.columns = c0;
  load.repeats = repeats;
  load.repeatStep = 1;
  load.repeatsColumns = repeatsRows == 0;
  load.dstRowPitch = load.dstGroupPitch = dstPitch;
  return {load};
}

template <class Family>
constexpr Family fillWith(Address dst, u64 c, u32 pattern) {
  if (__is_same(Family, Set2d310P)) {
    const u16 fractal = dst.space == Space::L1 ? kFractalBytes / kBlockBytes : 1;
    return {Set2d{dst, static_cast<u16>(bits(c, 7, 0)), fractal, 0, pattern}};
  }
  const auto fieldAt = [c](unsigned low) { return static_cast<u16>(bits(c, low + 14, low)); };
  return {Set2d{dst, fieldAt(0), fieldAt(16), fieldAt(32), pattern}};
}

template <class Family>
constexpr Family set2d(const Context& at, Dst dst, i64 c, SrcValue value) {
  return fillWith<Family>(dst, c, patternOf(value.value, bitsOf(at.variant.types[1])));
}

template <class Family>
constexpr Family set2dFromRegister(const Context& at, Dst dst, i64 c) {
  return fillWith<Family>(dst, c, at[Register::FillPattern]);
}

constexpr SetRegister setFillPattern(const Context& at, DstValue value) {
  return setTo(Register::FillPattern, patternOf(value.value, bitsOf(at.variant.types[0])));
}

// The three sizes come as one less than they are.
constexpr LoadImage loadImage(const Context& at, Dst dst, u16 width, u16 height, u16 left, u16 top,
                              u16 srcWidth, u8 topPad, u8 bottomPad, u16 leftPad, u16 rightPad, u8 /*sid*/) {
  const bool fourChannels = bit(at[Register::Aipp9], 40);
  return {dst,           fourChannels ? 4 * bytesOf(dst.type) : kBlockBytes,
          width + 1U,    height + 1U,
          left,          top,
          srcWidth + 1U, topPad,
          bottomPad,     leftPad,
          rightPad};
}

constexpr LoadImage loadImagePacked(const Context& at, Dst dst, u64 c0, u64 c1) {
  return loadImage(at, dst, bits(c0, 12, 0), bits(c0, 28, 16), bits(c0, 44, 32), bits(c0, 60, 48),
                   bits(c1, 15, 0), bits(c1, 23, 16), bits(c1, 31, 24), bits(c1, 44, 32), bits(c1, 57, 45),
                   0);
}

constexpr LoadTable loadSmask(const Context& /*at*/, u16 /*dst*/, Src src, u64 c) {
  const u64 entries = withBits(bits(c, 6, 0), 7, 7, bits(c, 11, 11));
  return {src, static_cast<u32>(roundUp(2 * entries, kBlockBytes)),
          static_cast<u8>(src.space == Space::GM ? 2 : kBlockBytes)};
}

constexpr DecompressHeader decompressHeader(const Context& /*at*/, Src src, u16 blocks, u8 /*sid*/) {
  return {{src, blocks * kBlockBytes, kBlockBytes}};
}

constexpr DecompressHeader decompressHeaderPacked(const Context& at, Src src, u64 c) {
  return decompressHeader(at, src, bits(c, 9, 0), 0);
}

// An entry has at least the two bytes that the table is aligned to.
constexpr UnzipIndex unzipIndex(const Context& /*at*/, Src src, u16 entries, u8 /*sid*/) {
  return {{src, 2U * entries, 2}};
}
constexpr UnzipIndex unzipIndexPacked(const Context& at, Src src, u64 c) {
  return unzipIndex(at, src, bits(c, 15, 0), 0);
}

constexpr Unzip unzip(const Context& /*at*/, Dst dst, Src src) { return {dst, src}; }

constexpr LoadB2 loadB2(const Context& /*at*/, Dst dst, Src src, u8 repeats, u8 /*sid*/) {
  return {dst, src, dst.type, repeats};
}
constexpr LoadB2 loadB2Short(const Context& at, Dst dst, Src src, u8 repeats) {
  return loadB2(at, dst, src, repeats, 0);
}
constexpr LoadB2 loadB2Packed(const Context& at, Dst dst, Src src, u64 c) {
  return loadB2(at, dst, src, bits(c, 23, 16), 0);
}

constexpr WinogradA winogradA(const Context& /*at*/, Dst dst, Src src, u16 width, u16 height, u16 channels,
                              u8 dstGap, u8 /*column*/, u8 /*padX*/, u8 /*padY*/, u16 columns,
                              u16 /*firstColumn*/, u16 rows, u16 /*firstRow*/) {
  return {dst, src, dst.type, width, height, channels, rows, columns, dstGap};
}

constexpr WinogradA winogradAPacked(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return winogradA(at, dst, src, bits(c0, 15, 0), bits(c0, 31, 16), bits(c0, 43, 32), bits(c0, 53, 48), 0, 0,
                   0, bits(c1, 19, 8), 0, bits(c1, 47, 32), 0);
}

constexpr WinogradB winogradB(const Context& /*at*/, Dst dst, Src src, u8 dstInnerPitch, u16 srcPitch,
                              u8 dstPitch, u8 /*smask*/, u8 /*weightColumn*/, bool /*repeatsColumns*/,
                              bool /*weightOffset*/, u8 repeats) {
  return {dst, src, repeats, srcPitch, dstPitch, dstInnerPitch};
}

constexpr WinogradB winogradBPacked(const Context& at, Dst dst, Src src, u64 c) {
  return winogradB(at, dst, src, bits(c, 15, 8), bits(c, 31, 16), bits(c, 39, 32), 0, 0, false, false,
                   bits(c, 63, 56));
}

}  // namespace npusan::decode
