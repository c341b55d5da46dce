// Decoders of comparison, selection and reduction.
#pragma once

#include "plugin/decode/vector_operands.h"

namespace npusan::decode {

constexpr Compare compareToCmpMask(const Context& at, Src src0, Src1 src1, u8 repeats, u8 /*dstBlock*/,
                                   u8 src0Block, u8 src1Block, u8 /*dstRepeat*/, u8 src0Repeat,
                                   u8 src1Repeat) {
  return {at.op<Condition>(),
          repeats,
          maskAt(at),
          true,
          0,
          strided(src0, src0Block, src0Repeat),
          strided(src1, src1Block, src1Repeat),
          0};
}

constexpr Compare compareToCmpMaskPacked(const Context& at, Src src0, Src1 src1, u64 c) {
  return unpackBinary(compareToCmpMask, c, at, src0, src1);
}

// The forms that write UB ignore the mask.
constexpr Compare compare(const Context& at, Dst dst, Src src0, Src1 src1, u8 repeats, u8 /*dstBlock*/,
                          u8 src0Block, u8 src1Block, u8 /*dstRepeat*/, u8 src0Repeat, u8 src1Repeat) {
  return {at.op<Condition>(),
          repeats,
          VectorMask::full(),
          false,
          dst.offset,
          strided(src0, src0Block, src0Repeat),
          strided(src1, src1Block, src1Repeat),
          0};
}

constexpr Compare comparePacked(const Context& at, Dst dst, Src src0, Src1 src1, u64 c) {
  return unpackBinary(compare, c, at, dst, src0, src1);
}

constexpr Compare compareScalar(const Context& at, Dst dst, Src src, SrcValue scalar, u8 repeats,
                                u16 /*dstBlock*/, u16 srcBlock, u16 /*dstRepeat*/, u16 srcRepeat) {
  return {at.op<Condition>(),
          repeats,
          VectorMask::full(),
          false,
          dst.offset,
          strided(src, srcBlock, srcRepeat),
          {},
          scalar.value};
}

constexpr Compare compareScalarPacked(const Context& at, Dst dst, Src src, SrcValue scalar, u64 c) {
  return unpackUnary(compareScalar, c, at, dst, src, scalar);
}

constexpr Select select(const Context& at, Dst dst, Src src0, Src1 src1, u8 repeats, u8 dstBlock,
                        u8 src0Block, u8 src1Block, u8 dstRepeat, u8 src0Repeat, u8 src1Repeat) {
  return {SelectMode::Bits,
          repeats,
          maskAt(at),
          strided(dst, dstBlock, dstRepeat),
          strided(src0, src0Block, src0Repeat),
          {src1.offset, src0.type, src1Block, src1Repeat},
          0};
}

constexpr Select inMode(u8 mode, Select instruction) {
  instruction.mode =
      mode < indexOf(SelectMode::Reserved) ? static_cast<SelectMode>(mode) : SelectMode::Reserved;
  if (instruction.mode == SelectMode::Scalar) {
    instruction.selectors = instruction.src1.offset;
    instruction.src1 = {};
  }
  return instruction;
}

constexpr Select selectInMode(const Context& at, Dst dst, Src src0, Src1 src1, u8 repeats, u8 dstBlock,
                              u8 src0Block, u8 src1Block, u8 dstRepeat, u8 src0Repeat, u8 src1Repeat,
                              u8 mode) {
  return inMode(mode, select(at, dst, src0, src1, repeats, dstBlock, src0Block, src1Block, dstRepeat,
                             src0Repeat, src1Repeat));
}

constexpr Select selectPacked(const Context& at, Dst dst, Src src0, Src1 src1, u64 c) {
  return inMode(bits(c, 49, 48), unpackBinary(select, c, at, dst, src0, src1));
}

constexpr MoveCmpMask loadCmpMask(const Context& /*at*/, Src src) { return {false, src.offset}; }
constexpr MoveCmpMask storeCmpMask(const Context& /*at*/, Dst dst) { return {true, dst.offset}; }

constexpr u8 reduceOp(ReduceOp op, ReduceGroup group) { return withBits(indexOf(op), 3, 2, indexOf(group)); }

constexpr Reduce reduce(const Context& at, Dst dst, Src src, u8 repeats, u16 dstRepeat, u16 srcBlock,
                        u16 srcRepeat) {
  const auto op = static_cast<ReduceOp>(bits(at.variant.op, 1, 0));
  const auto group = static_cast<ReduceGroup>(bits(at.variant.op, 3, 2));
  const bool indexed = op != ReduceOp::Sum && group == ReduceGroup::Repeat;
  return {op,
          group,
          indexed ? ReduceOutput::ValueIndex : ReduceOutput::Value,
          repeats,
          maskAt(at),
          dst.offset,
          dstRepeat,
          strided(src, srcBlock, srcRepeat)};
}

constexpr Reduce reducePacked(const Context& at, Dst dst, Src src, u64 c) {
  return reduce(at, dst, src, packedRepeats(c), bits(c, 15, 0), bits(c, 31, 16), bits(c, 47, 32));
}

constexpr Reduce giving(ReduceOutput output, Reduce instruction) {
  instruction.output = output;
  return instruction;
}

constexpr ReduceOutput outputOf(bool accumulate) {
  return accumulate ? ReduceOutput::Accumulator : ReduceOutput::Value;
}

NPUSAN_OPERAND(OrderOperand, "Order_t");
constexpr ReduceOutput outputOf(OrderOperand order) {
  return static_cast<ReduceOutput>(bits(order.value, 1, 0));
}

template <class Output>
constexpr Reduce reduceTo(const Context& at, Dst dst, Src src, u8 repeats, u16 dstRepeat, u16 srcBlock,
                          u16 srcRepeat, Output output) {
  return giving(outputOf(output), reduce(at, dst, src, repeats, dstRepeat, srcBlock, srcRepeat));
}

template <class Output>
constexpr Reduce reduceToPacked(const Context& at, Dst dst, Src src, u64 c, Output output) {
  return giving(outputOf(output), reducePacked(at, dst, src, c));
}

constexpr Either<Reduce, Unmodelled> extremeInModes(const Context& at, Dst dst, Src src, u8 repeats,
                                                    u16 dstRepeat, u16 srcBlock, u16 srcRepeat,
                                                    bool repeatMode, bool sizeMode, bool indexFirst) {
  return unlessInStrideMode(repeatMode, sizeMode,
                            giving(indexFirst ? ReduceOutput::IndexValue : ReduceOutput::ValueIndex,
                                   reduce(at, dst, src, repeats, dstRepeat, srcBlock, srcRepeat)));
}

inline constexpr auto& sum = reduceTo<bool>;
inline constexpr auto& sumPacked = reduceToPacked<bool>;
inline constexpr auto& extreme = reduceTo<OrderOperand>;
inline constexpr auto& extremePacked = reduceToPacked<OrderOperand>;

}  // namespace npusan::decode
