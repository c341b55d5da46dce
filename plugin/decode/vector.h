// Decoders of the vector unit.
#pragma once

#include "plugin/context.h"
#include "recorder/records/vector.h"

namespace npusan::decode {

constexpr VectorMask maskAt(const Context& at) {
  return {ctrl::countMode(at[Register::Ctrl]), static_cast<i64>(at[Register::MaskLow]),
          static_cast<i64>(at[Register::MaskHigh])};
}

template <unsigned N>
constexpr VectorOperand strided(Pointer<N> pointer, u16 blockStride, u16 repeatStride) {
  return {pointer.offset, pointer.type, blockStride, repeatStride};
}

constexpr Elementwise unary(const Context& at, Dst dst, Src src, u8 repeats, u16 dstBlock, u16 srcBlock,
                            u16 dstRepeat, u16 srcRepeat) {
  return {at.op<ElementOp>(),
          repeats,
          maskAt(at),
          strided(dst, dstBlock, dstRepeat),
          strided(src, srcBlock, srcRepeat),
          {},
          0};
}

// The destination's repeat stride has 12 bits, in two pieces.
constexpr Elementwise unaryPacked(const Context& at, Dst dst, Src src, u64 c) {
  return unary(at, dst, src, bits(c, 63, 56), bits(c, 15, 0), bits(c, 31, 16),
               bits(c, 39, 32) | bits(c, 55, 52) << 8U, bits(c, 51, 40));
}

constexpr Elementwise with(SrcValue scalar, Elementwise instruction) {
  instruction.scalar = scalar.value;
  return instruction;
}

constexpr Elementwise withScalar(const Context& at, Dst dst, Src src, SrcValue scalar, u8 repeats,
                                 u16 dstBlock, u16 srcBlock, u16 dstRepeat, u16 srcRepeat) {
  return with(scalar, unary(at, dst, src, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat));
}

constexpr Elementwise withScalarPacked(const Context& at, Dst dst, Src src, SrcValue scalar, u64 c) {
  return with(scalar, unaryPacked(at, dst, src, c));
}

// The two stride modes are the 310P's. The library passes them as false on the 910B.
constexpr Elementwise withScalarAndModes(const Context& at, Dst dst, Src src, SrcValue scalar, u8 repeats,
                                         u16 dstBlock, u16 srcBlock, u8 dstRepeat, u8 srcRepeat,
                                         bool /*repeatStrideMode*/, bool /*strideSizeMode*/) {
  return withScalar(at, dst, src, scalar, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat);
}

constexpr Elementwise fill(const Context& at, Dst dst, DstValue value, u8 repeats, u16 dstBlock,
                           u16 /*srcBlock*/, u16 dstRepeat, u16 /*srcRepeat*/) {
  return {ElementOp::Fill, repeats, maskAt(at), strided(dst, dstBlock, dstRepeat), {}, {}, value.value};
}

constexpr Elementwise fillPacked(const Context& at, Dst dst, DstValue value, u64 c) {
  return fill(at, dst, value, bits(c, 63, 56), bits(c, 15, 0), 0, bits(c, 39, 32) | bits(c, 55, 52) << 8U, 0);
}

constexpr Elementwise binary(const Context& at, Dst dst, Src src0, Src1 src1, u8 repeats, u8 dstBlock,
                             u8 src0Block, u8 src1Block, u8 dstRepeat, u8 src0Repeat, u8 src1Repeat) {
  Elementwise instruction = unary(at, dst, src0, repeats, dstBlock, src0Block, dstRepeat, src0Repeat);
  instruction.src1 = strided(src1, src1Block, src1Repeat);
  return instruction;
}

constexpr Elementwise binaryPacked(const Context& at, Dst dst, Src src0, Src1 src1, u64 c) {
  return binary(at, dst, src0, src1, bits(c, 63, 56), bits(c, 7, 0), bits(c, 15, 8), bits(c, 23, 16),
                bits(c, 31, 24), bits(c, 39, 32), bits(c, 47, 40));
}

}  // namespace npusan::decode
