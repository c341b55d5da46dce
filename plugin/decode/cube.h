// Decoders of the cube's multiply, and of the ways into and out of L0C.
#pragma once

#include "plugin/decode/move_operands.h"
#include "plugin/decode/scalar.h"
#include "recorder/records/cube.h"

namespace npusan::decode {

constexpr UnitFlag unitFlagOf(u64 operand) {
  return operand < kEnumSize<UnitFlag> ? static_cast<UnitFlag>(operand) : UnitFlag::Reserved;
}

constexpr Hf32 hf32Of(u64 control, Type input) {
  if (input != Type::F32 || !ctrl::multipliesInHf32(control)) return Hf32::Off;
  return ctrl::roundsHf32TiesAway(control) ? Hf32::TiesAway : Hf32::TiesToEven;
}

// `option` pads A's rows of floats on some chips. On the others it turns off the special layout for m = 1.
constexpr Mad madWithBias(const Context& at, Dst c, Src a, Src1 b, u64 bias, u16 m, u16 k, u16 n, u8 unitFlag,
                          bool option, bool addsBias, bool fromZero) {
  const bool disablesGemv = chipHas<&ChipInfo::madOptionDisablesGemv>(at.core.chip);
  const Addend addend = fromZero ? Addend::Zero : addsBias ? Addend::Bias : Addend::Result;
  const auto kind = at.op<MadKind>();
  const bool asHiFloat8 = kind == MadKind::Dense && a.type == Type::F8E4M3 && b.type == Type::F8E4M3 &&
                          ctrl::readsE4M3AsHiFloat8(at[Register::Ctrl]);
  return {kind,
          c,
          a,
          b,
          {Space::BT, addend == Addend::Bias ? bias : 0},
          c.type,
          asHiFloat8 ? Type::HiF8 : a.type,
          asHiFloat8 ? Type::HiF8 : b.type,
          m,
          k,
          n,
          addend,
          unitFlagOf(unitFlag),
          option && !disablesGemv && a.type == Type::F32,
          m == 1 && !(disablesGemv && option) && kind != MadKind::Sparse,
          hf32Of(at[Register::Ctrl], a.type)};
}

// The address of the bias rides in the upper half of C's.
constexpr Mad mad(const Context& at, Dst c, Src a, Src1 b, u16 m, u16 k, u16 n, u8 unitFlag, bool option,
                  bool addsBias, bool fromZero) {
  const Dst result = addsBias ? Dst(at, bits(c.offset, 31, 0)) : c;
  return madWithBias(at, result, a, b, bits(c.offset, 63, 32), m, k, n, unitFlag, option, addsBias, fromZero);
}

constexpr Mad madWithOffsets(const Context& at, Dst c, Src a, Src1 b, u16 m, u16 k, u16 n,
                             u8 /*featureOffset*/, u8 /*smaskOffset*/, u8 unitFlag, bool option,
                             bool /*weightOffset*/, bool addsBias, bool fromZero) {
  return mad(at, c, a, b, m, k, n, unitFlag, option, addsBias, fromZero);
}

constexpr Mad madWithoutOption(const Context& at, Dst c, Src a, Src1 b, u16 m, u16 k, u16 n, u8 unitFlag,
                               bool addsBias, bool fromZero) {
  return mad(at, c, a, b, m, k, n, unitFlag, false, addsBias, fromZero);
}

constexpr Mad madShort(const Context& at, Dst c, Src a, Src1 b, u16 m, u16 k, u16 n, bool fromZero) {
  return mad(at, c, a, b, m, k, n, 0, false, false, fromZero);
}

constexpr Mad madPacked(const Context& at, Dst c, Src a, Src1 b, u64 word) {
  return mad(at, c, a, b, bits(word, 11, 0), bits(word, 23, 12), bits(word, 35, 24), bits(word, 56, 55),
             bit(word, chipHas<&ChipInfo::madOptionDisablesGemv>(at.core.chip) ? 61 : 58), bit(word, 62),
             bit(word, 63));
}

struct QuantMode {
  Type to;
  Scaling scaling;
};

// Most modes come in pairs, of which the one with a factor for each column is first.
constexpr QuantMode quantMode(Chip chip, u64 code, Type from) {
  const bool toFloats = chipHas<&ChipInfo::quantisesToFloats>(chip);
  const auto pair = [code](u64 first, Type to, bool onThisChip = true) {
    return QuantMode{onThisChip ? to : Type::Void, code == first ? Scaling::PerColumn : Scaling::Uniform};
  };
  // clang-format off
  switch (code) {
    case 0: return {from, Scaling::None};
    case 1: return {Type::F16, Scaling::None};
    case 16: return {Type::BF16, Scaling::None};
    case 6: return {toFloats ? Type::Void : Type::F16, Scaling::None};
    case 2: case 3: return pair(2, Type::HiF8, toFloats);
    case 4: case 5: return pair(4, Type::HiF8, toFloats);
    case 8: case 9: return pair(8, Type::S8);
    case 10: case 11: return pair(10, Type::F16);
    case 12: case 13: return pair(12, toFloats ? Type::F8E4M3 : Type::S16);
    case 14: case 15: return pair(14, Type::F32, toFloats);
    case 21: case 22: return pair(21, Type::S4);
    case 23: case 24: return pair(23, Type::S8);
    case 25: case 26: return pair(25, Type::S4);
    case 31: case 32: return pair(31, Type::F16, toFloats);
    case 33: case 34: return pair(33, Type::BF16, toFloats);
    case 35: case 36: return pair(35, Type::BF16, toFloats);
    default: return {Type::Void, Scaling::None};
  }
  // clang-format on
}

constexpr Conversion quantisation(const Context& at, Type from, u64 code, u8 relu) {
  const auto [to, scaling] = quantMode(at.core.chip, code, from);
  const u64 tables = at[Register::Fpc];
  Conversion conversion{saturatedByte(code), from, to, scaling, false, 0, enumeratorAt<Activation>(relu), 0};
  if (scaling == Scaling::Uniform) conversion.factor = at[Register::QuantPre];
  if (scaling == Scaling::PerColumn) conversion.factor = 128 * bits(tables, 15, 8);
  if (conversion.activation == Activation::LeakyRelu) conversion.slope = at[Register::LreluAlpha];
  if (conversion.activation == Activation::LeakyReluPerColumn) conversion.slope = 64 * bits(tables, 7, 0);
  return conversion;
}

// The register holds a float, whatever it was given.
constexpr SetRegister setHalfSlope(const Context& /*at*/, HalfValue slope) {
  return setTo(Register::LreluAlpha, toWord(static_cast<float>(fromWord<_Float16>(slope.value))));
}

// One matrix. Its callers add what the special registers say of several.
constexpr Fixpipe drain(const Context& at, Address dst, Src src, u16 columns, u16 rows, u32 dstPitch,
                        u16 srcPitch, u8 unitFlag, u64 quant, u8 relu, bool split, ResultLayout layout) {
  const Conversion conversion = quantisation(at, src.type, quant, relu);
  return {dst,
          src,
          rows,
          columns,
          1,
          1,
          srcPitch,
          0,
          dstPitch,
          0,
          layout,
          split && layout == ResultLayout::NZ && conversion.to == Type::F32,
          conversion,
          unitFlagOf(unitFlag),
          at.atomicModeFor(dst),
          Sharing::Whole,
          Owner::Self,
          false};
}

constexpr Fixpipe fixpipe(const Context& at, AnyDst dst, Src src, u8 /*sid*/, u16 columns, u16 rows,
                          u32 dstPitch, u16 srcPitch, u8 unitFlag, u64 quant, u8 relu, bool split,
                          bool nz2nd) {
  Fixpipe copy = drain(at, dst, src, columns, rows, dstPitch, srcPitch, unitFlag, quant, relu, split,
                       nz2nd ? ResultLayout::ND : ResultLayout::NZ);
  if (!nz2nd) return copy;
  const u64 batch = at[Register::NdPara];
  copy.matrices = bits(batch, 15, 0);
  copy.srcMatrixPitch = bits(batch, 31, 16) * kLineElements;
  copy.dstMatrixPitch = bits(batch, 47, 32);
  return copy;
}

constexpr Fixpipe fixpipePacked(const Context& at, AnyDst dst, Src src, u64 c0, u64 c1) {
  return fixpipe(at, dst, src, 0, bits(c0, 15, 4), bits(c0, 31, 16), bits(c0, 63, 32), bits(c1, 15, 0),
                 bits(c1, 33, 32), bits(c1, 38, 34), bits(c1, 41, 39), bit(c1, 42), bit(c1, 43));
}

// The modes of QuantMode_post come in fours: from integers and then from halves, each by column and then
// uniform. The stage keeps QUANT_POST in the layout of the first stage's factor.
constexpr void addSecondStage(const Context& at, Fixpipe& copy, u64 code, u8 relu) {
  if (code == 0 && relu == 0) return;
  constexpr Type kResults[] = {Type::S8, Type::S4, Type::S16};
  const Type from = copy.conversion.to;
  const u64 word = at[Register::QuantPost];
  const u64 factor = withBits(withBits(bits(word, 31, 13) << 13U, 45, 37, word), 46, 46, bits(word, 9, 9));
  const Type to = code == 0 || code > 12 ? from : kResults[(code - 1) / 4];
  copy.post = {saturatedByte(code),
               from,
               to,
               code == 0 ? Scaling::None : Scaling::Uniform,
               false,
               code == 0 ? 0 : factor,
               relu == 1 ? Activation::Relu : Activation::None,
               0};
  // No source says where the tables of this stage are, or how it rounds to 16 bits.
  const bool described = code == 0 ? bitsOf(from) >= 16 : (code == 4 || code == 8) && from == Type::F16;
  copy.postProcessed |= !described || relu > 1;
}

template <class Family>
constexpr Family fixpipeV2(const Context& at, AnyDst dst, Src src, u8 /*sid*/, u16 columns, u16 rows,
                           u32 dstPitch, u16 srcPitch, u8 /*l2*/, u8 clipRelu, u8 unitFlag, u64 quant,
                           u8 relu, bool split, bool nz2nd, u64 quantPost, u8 reluPost, bool clipReluPost,
                           bool /*reserved*/, u8 elementOp, bool /*antiQuant*/, bool /*reserved*/, bool c0Pad,
                           bool /*reserved*/, bool broadcast, bool nz2dn) {
  const ResultLayout layout = nz2nd ? ResultLayout::ND : nz2dn ? ResultLayout::DN : ResultLayout::NZ;
  Fixpipe copy = drain(at, dst, src, columns, rows, dstPitch, srcPitch, unitFlag, quant, relu, split, layout);
  copy.postProcessed = clipRelu != 0 || clipReluPost || elementOp != 0 || c0Pad || broadcast;
  addSecondStage(at, copy, quantPost, reluPost);
  if (layout == ResultLayout::NZ) return {copy};
  const u64 batch = at[Register::Loop3Para];
  copy.matrices = bits(batch, 15, 0);
  copy.srcMatrixPitch = bits(batch, 31, 16);
  copy.dstMatrixPitch = bits(batch, 63, 32);
  if (layout == ResultLayout::DN) copy.srcRowPitch = bits(at[Register::ChannelPara], 63, 48);
  return {copy};
}

template <class Family>
constexpr Family fixpipeV2Packed(const Context& at, AnyDst dst, Src src, u64 c0, u64 c1) {
  const u64 quant = withBits(bits(c1, 38, 34), 5, 5, bits(c1, 29, 29));
  return fixpipeV2<Family>(at, dst, src, 0, bits(c0, 15, 4), bits(c0, 31, 16), bits(c0, 63, 32),
                           bits(c1, 15, 0), 0, 0, bits(c1, 33, 32), quant, bits(c1, 41, 39), bit(c1, 42),
                           bit(c1, 43), 0, 0, false, false, 0, false, false, false, false, false,
                           bit(c1, 62));
}

constexpr FixpipeV2Ub sharedOut(FixpipeV2Ub copy, u8 sharing, bool secondCore) {
  copy.sharing = enumeratorAt<Sharing>(sharing);
  copy.dstOwner = secondCore && sharing == 0 ? Owner::Vector1 : Owner::Vector0;
  return copy;
}

constexpr FixpipeV2Ub fixpipeToUb(const Context& at, AnyDst dst, Src src, u8 sid, u16 columns, u16 rows,
                                  u32 dstPitch, u16 srcPitch, u8 sharing, bool secondCore, u8 clipRelu,
                                  u8 unitFlag, u64 quant, u8 relu, bool split, bool nz2nd, u64 quantPost,
                                  u8 reluPost, bool clipReluPost, bool /*reserved*/, u8 elementOp,
                                  bool antiQuant, bool /*reserved*/, bool c0Pad, bool /*reserved*/,
                                  bool broadcast, bool nz2dn) {
  return sharedOut(
      fixpipeV2<FixpipeV2Ub>(at, dst, src, sid, columns, rows, dstPitch, srcPitch, 0, clipRelu, unitFlag,
                             quant, relu, split, nz2nd, quantPost, reluPost, clipReluPost, false, elementOp,
                             antiQuant, false, c0Pad, false, broadcast, nz2dn),
      sharing, secondCore);
}

constexpr FixpipeV2Ub fixpipeToUbPacked(const Context& at, AnyDst dst, Src src, u64 c0, u64 c1) {
  return sharedOut(fixpipeV2Packed<FixpipeV2Ub>(at, dst, src, c0, c1), bits(c1, 17, 16), bit(c1, 18));
}

constexpr QuantMode convReluMode(u64 code, Type from) {
  // clang-format off
  switch (code) {
    case 0: case 5: return {from, Scaling::None};
    case 1: case 2: return {Type::F16, Scaling::None};
    case 3: case 11: return {Type::F16, Scaling::Uniform};
    case 4: return {Type::F32, Scaling::None};
    case 6: return {from, Scaling::Uniform};
    case 7: case 10: return {Type::F16, Scaling::PerColumn};
    case 8: return {Type::S8, Scaling::PerColumn};
    case 9: return {Type::S8, Scaling::Uniform};
    case 12: return {Type::S16, Scaling::PerColumn};
    case 13: return {Type::S16, Scaling::Uniform};
    default: return {Type::Void, Scaling::None};
  }
  // clang-format on
}

// DEQSCALE holds the factor, or the number of the UB block where a table starts, and a ReLU bit.
constexpr Conversion dequantisation(const Context& at, Type from, u64 code) {
  const auto [to, scaling] = convReluMode(code, from);
  const u64 word = scaling == Scaling::None ? 0 : at[Register::DeqScale];
  const bool table = scaling == Scaling::PerColumn;
  const bool relu = code == 2 || code == 5 || bit(word, table ? 15 : 47);
  return {saturatedByte(code),
          from,
          to,
          scaling,
          code <= 7 && scaling != Scaling::None,
          table ? bits(word, 14, 0) * kBlockBytes : word,
          relu ? Activation::Relu : Activation::None,
          0};
}

// The row's `op` is the BurstShape.
template <class Family>
constexpr Family convRelu(const Context& at, AnyDst dst, Src src, u8 byteStore, u16 bursts, u16 length,
                          u16 srcGap, u16 dstGap, ConvReluMode mode) {
  const Conversion conversion = dequantisation(at, src.type, mode.value);
  return {ConvReluCopy{dst, src, at.op<BurstShape>(), bursts, length, srcGap, dstGap, conversion,
                       conversion.to == Type::S8 ? enumeratorAt<ByteStore>(byteStore) : ByteStore::Packed}};
}

template <class Family>
constexpr Family convReluPacked(const Context& at, AnyDst dst, Src src, u64 c, ConvReluMode mode) {
  return convRelu<Family>(at, dst, src, bits(c, 3, 0), bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32),
                          bits(c, 63, 48), mode);
}

constexpr L1ToL0c l1ToL0c(const Context& /*at*/, Dst dst, Src src, u16 bursts, u16 length, u16 srcGap,
                          u16 dstGap) {
  const Conversion cast{0, src.type, dst.type, Scaling::None, false, 0, Activation::None, 0};
  return {{dst, src, BurstShape::Matrix, bursts, length, srcGap, dstGap, cast, ByteStore::Packed}};
}

constexpr L1ToL0c l1ToL0cPacked(const Context& at, Dst dst, Src src, u64 c) {
  return l1ToL0c(at, dst, src, bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32), bits(c, 63, 48));
}

constexpr LineBroadcast lineBroadcast(const Context& /*at*/, Dst dst, Src src, u8 bursts, u8 length,
                                      u8 srcGap, u8 dstGap, bool oneLine) {
  return {dst, src, dst.type, src.type, bursts, length, srcGap, dstGap, oneLine};
}
constexpr LineBroadcast lineBroadcastShort(const Context& at, Dst dst, Src src, u8 bursts, u8 length,
                                           u8 srcGap, u8 dstGap) {
  return lineBroadcast(at, dst, src, bursts, length, srcGap, dstGap, false);
}
constexpr LineBroadcast lineBroadcastPacked(const Context& at, Dst dst, Src src, u64 c) {
  return lineBroadcast(at, dst, src, bits(c, 7, 0), bits(c, 15, 8), bits(c, 23, 16), bits(c, 31, 24),
                       bit(c, 63));
}

}  // namespace npusan::decode
