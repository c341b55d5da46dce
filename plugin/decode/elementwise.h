// Decoders of arithmetic and conversions.
#pragma once

#include "plugin/decode/vector_operands.h"

namespace npusan::decode {

// A row's op holds both.
constexpr u8 elementOp(ElementOp op, Rounding rounding) {
  return withBits(indexOf(op), 7, 5, indexOf(rounding));
}
static_assert(kEnumSize<ElementOp> <= 32);

constexpr bool saturates(u64 control, Type dst, Type src) {
  if (dst == Type::F32) return false;
  if (dst == Type::F16 || dst == Type::BF16) return ctrl::saturatesHalves(control);
  return dst == src ? ctrl::saturatesIntegers(control) : ctrl::saturatesCasts(control);
}

constexpr Elementwise unary(const Context& at, Dst dst, Src src, u8 repeats, u16 dstBlock, u16 srcBlock,
                            u16 dstRepeat, u16 srcRepeat) {
  const auto op = static_cast<ElementOp>(bits(at.variant.op, 4, 0));
  const bool dequantises = op == ElementOp::Dequantise || op == ElementOp::AddDequantiseRelu;
  return {op,
          repeats,
          maskAt(at),
          strided(dst, dstBlock, dstRepeat),
          strided(src, srcBlock, srcRepeat),
          {},
          dequantises ? bits(at[Register::DeqScale], 15, 0) : 0,
          static_cast<Rounding>(bits(at.variant.op, 7, 5)),
          saturates(at[Register::Ctrl], dst.type, src.type)};
}

constexpr Elementwise unaryPacked(const Context& at, Dst dst, Src src, u64 c) {
  return unpackUnary(unary, c, at, dst, src);
}

constexpr Elementwise with(u64 scalar, Elementwise instruction) {
  instruction.scalar = scalar;
  return instruction;
}

constexpr Elementwise withScalar(const Context& at, Dst dst, Src src, SrcValue scalar, u8 repeats,
                                 u16 dstBlock, u16 srcBlock, u16 dstRepeat, u16 srcRepeat) {
  return with(scalar.value, unary(at, dst, src, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat));
}

constexpr Elementwise withScalarPacked(const Context& at, Dst dst, Src src, SrcValue scalar, u64 c) {
  return unpackUnary(withScalar, c, at, dst, src, scalar);
}

constexpr Elementwise shiftLeft(const Context& at, Dst dst, Src src, u32 distance, u8 repeats, u16 dstBlock,
                                u16 srcBlock, u16 dstRepeat, u16 srcRepeat) {
  return with(distance, unary(at, dst, src, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat));
}

constexpr Elementwise shiftLeftPacked(const Context& at, Dst dst, Src src, u32 distance, u64 c) {
  return unpackUnary(shiftLeft, c, at, dst, src, distance);
}

// Only signed elements are rounded.
constexpr Elementwise roundedIf(bool round, Elementwise shift) {
  if (round && (shift.dst.type == Type::S16 || shift.dst.type == Type::S32))
    shift.op = ElementOp::ShiftRightRounding;
  return shift;
}

constexpr Elementwise shiftRight(const Context& at, Dst dst, Src src, u32 distance, u8 repeats, u16 dstBlock,
                                 u16 srcBlock, u16 dstRepeat, u16 srcRepeat, bool round) {
  return roundedIf(round,
                   with(distance, unary(at, dst, src, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat)));
}

constexpr Either<Elementwise, Unmodelled> shiftRightInModes(const Context& at, Dst dst, Src src, u32 distance,
                                                            u8 repeats, u16 dstBlock, u16 srcBlock,
                                                            u16 dstRepeat, u16 srcRepeat, bool repeatMode,
                                                            bool sizeMode, bool round) {
  return unlessInStrideMode(
      repeatMode, sizeMode,
      shiftRight(at, dst, src, distance, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat, round));
}

constexpr Elementwise shiftRightPacked(const Context& at, Dst dst, Src src, u32 distance, u64 c, bool round) {
  return roundedIf(round, with(distance, unaryPacked(at, dst, src, c)));
}

constexpr Elementwise fill(const Context& at, Dst dst, DstValue value, u8 repeats, u16 dstBlock,
                           u16 /*srcBlock*/, u16 dstRepeat, u16 /*srcRepeat*/) {
  return {ElementOp::Fill,       repeats, maskAt(at), strided(dst, dstBlock, dstRepeat), {}, {}, value.value,
          Rounding::NearestEven, false};
}

constexpr Elementwise fillPacked(const Context& at, Dst dst, DstValue value, u64 c) {
  return unpackUnary(fill, c, at, dst, value);
}

constexpr Elementwise binary(const Context& at, Dst dst, Src src0, Src1 src1, u8 repeats, u8 dstBlock,
                             u8 src0Block, u8 src1Block, u8 dstRepeat, u8 src0Repeat, u8 src1Repeat) {
  Elementwise instruction = unary(at, dst, src0, repeats, dstBlock, src0Block, dstRepeat, src0Repeat);
  instruction.src1 = strided(src1, src1Block, src1Repeat);
  return instruction;
}

constexpr Elementwise binaryPacked(const Context& at, Dst dst, Src src0, Src1 src1, u64 c) {
  return unpackBinary(binary, c, at, dst, src0, src1);
}

// The `h` of the narrowing forms changes nothing on the 910B.
constexpr Elementwise binaryAndFlag(const Context& at, Dst dst, Src src0, Src1 src1, u8 repeats, u8 dstBlock,
                                    u8 src0Block, u8 src1Block, u8 dstRepeat, u8 src0Repeat, u8 src1Repeat,
                                    bool /*h*/) {
  return binary(at, dst, src0, src1, repeats, dstBlock, src0Block, src1Block, dstRepeat, src0Repeat,
                src1Repeat);
}

constexpr Either<Elementwise, Unmodelled> binaryInModesAndFlag(const Context& at, Dst dst, Src src0,
                                                               Src1 src1, u8 repeats, u8 dstBlock,
                                                               u8 src0Block, u8 src1Block, u8 dstRepeat,
                                                               u8 src0Repeat, u8 src1Repeat, bool repeatMode,
                                                               bool sizeMode, bool /*h*/) {
  return andModes<binary>(at, dst, src0, src1, repeats, dstBlock, src0Block, src1Block, dstRepeat, src0Repeat,
                          src1Repeat, repeatMode, sizeMode);
}

constexpr Elementwise binaryAndFlagPacked(const Context& at, Dst dst, Src src0, Src1 src1, u64 c,
                                          bool /*h*/) {
  return binaryPacked(at, dst, src0, src1, c);
}

constexpr u8 requantiseOp(bool highHalf, bool usesTable) {
  return (highHalf ? 1U : 0U) | (usesTable ? 2U : 0U);
}

constexpr Requantise requantise(const Context& at, Dst dst, Src src, u8 repeats, u16 dstBlock, u16 srcBlock,
                                u16 dstRepeat, u16 srcRepeat) {
  return {repeats,
          maskAt(at),
          strided(dst, dstBlock, dstRepeat),
          strided(src, srcBlock, srcRepeat),
          bit(at.variant.op, 0),
          bit(at.variant.op, 1),
          at[Register::DeqScale]};
}

constexpr Requantise requantisePacked(const Context& at, Dst dst, Src src, u64 c) {
  return unpackUnary(requantise, c, at, dst, src);
}

constexpr Either<Requantise, Unmodelled> requantiseToHalf(const Context& at, Dst dst, Src src, u8 repeats,
                                                          u16 dstBlock, u16 srcBlock, u16 dstRepeat,
                                                          u16 srcRepeat, bool repeatMode, bool sizeMode,
                                                          bool highHalf) {
  Requantise instruction = requantise(at, dst, src, repeats, dstBlock, srcBlock, dstRepeat, srcRepeat);
  instruction.highHalf = highHalf;
  return unlessInStrideMode(repeatMode, sizeMode, instruction);
}

}  // namespace npusan::decode
