// The mask, and the layouts of the word that packed overloads take in place of a repeat count and strides.
#pragma once

#include "plugin/abi/context.h"
#include "recorder/records/scalar.h"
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

constexpr u8 packedRepeats(u64 c) { return bits(c, 63, 56); }

// Where these have 12 bits, the destination's come in two pieces.
constexpr u16 packedDstRepeat(const Context& at, u64 c) {
  return bits(c, 39, 32) | (chipHas<&ChipInfo::wideRepeatStrides>(at.core.chip) ? bits(c, 55, 52) << 8U : 0);
}
constexpr u16 packedSrcRepeat(const Context& at, u64 c) {
  return chipHas<&ChipInfo::wideRepeatStrides>(at.core.chip) ? bits(c, 51, 40) : bits(c, 47, 40);
}

// These call an unpacked decoder with the leading operands and then the fields of `c`.

template <class Decoder, class... Leading>
constexpr auto unpackUnary(Decoder decoder, u64 c, const Context& at, const Leading&... leading) {
  return decoder(at, leading..., packedRepeats(c), bits(c, 15, 0), bits(c, 31, 16), packedDstRepeat(at, c),
                 packedSrcRepeat(at, c));
}

template <class Decoder, class... Leading>
constexpr auto unpackBinary(Decoder decoder, u64 c, const Leading&... leading) {
  return decoder(leading..., packedRepeats(c), bits(c, 7, 0), bits(c, 15, 8), bits(c, 23, 16),
                 bits(c, 31, 24), bits(c, 39, 32), bits(c, 47, 40));
}

// The longest forms take a repeat stride mode and a stride size mode. No public source says what they do when
// they are set.
template <class Family>
constexpr Either<Family, Unmodelled> unlessInStrideMode(bool repeatMode, bool sizeMode,
                                                        const Family& instruction) {
  if (repeatMode || sizeMode) return Unmodelled{};
  return instruction;
}

template <auto Decoder>
struct AndModes;
template <class Family, class... Operands, Family (*Decoder)(const Context&, Operands...)>
struct AndModes<Decoder> {
  static constexpr Either<Family, Unmodelled> decode(const Context& at, Operands... operands, bool repeatMode,
                                                     bool sizeMode) {
    return unlessInStrideMode(repeatMode, sizeMode, Decoder(at, operands...));
  }
};
// The form that has those two after a decoder's own operands.
template <auto Decoder>
inline constexpr auto& andModes = AndModes<Decoder>::decode;

}  // namespace npusan::decode
