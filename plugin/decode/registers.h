// Decoders of the instructions on vector registers. The wrappers in toolkit/include/npusan_registers/ give
// them all one of two forms, in which registers are passed by address.
#pragma once

#include "plugin/abi/context.h"
#include "recorder/records/lanewise.h"
#include "recorder/records/vector_functions.h"

namespace npusan {

// A register as compiled code holds it. The model changes only the bytes, and the record functions only the
// rest. A mask has a byte for each bit, which is 0 or 255.
struct VectorRegister {
  ValueId value;
  u32 variable;
  u64 load;  // the address and the distribution, if it is just as a plain load left it, or else 0
  u8 bytes[kCells];

  Cells nonZero(u64 flipped = 0) const {
    constexpr u64 kLowSeven = 0x7F7F'7F7F'7F7F'7F7F;
    Cells cells{};
    for (u32 i = 0; i < kCells / 8; ++i) {
      u64 word = 0;
      __builtin_memcpy(&word, bytes + 8 * i, sizeof word);
      word ^= flipped;
      const u64 topBits = (((word & kLowSeven) + kLowSeven) | word) & ~kLowSeven;
      cells.words[i / 8] |= (topBits * 0x0002'0408'1020'4081) >> 56U << 8 * (i % 8);
    }
    return cells;
  }
  u32 unsignedAt(u32 cell, u32 size) const {
    u32 number = 0;
    for (u32 i = 0; i < size && i < sizeof number; ++i) number |= u32{bytes[cell + i]} << 8 * i;
    return number;
  }
};

// Whole lanes, each of which is enabled by its cell at `offset` alone. Without a mask all are.
inline Cells enabledLanes(const VectorRegister* mask, u32 lane, u32 offset = 0) {
  return mask != nullptr ? (mask->nonZero() & Cells::inEach(lane, offset, 1)).filled(lane) : Cells::all();
}

// An instruction's types and options.
struct How {
  enum class Saturation : u8 { NotGiven, Off, On };
  static constexpr u8 kHybridRounding = 6;

  u32 word;

  constexpr Type to() const { return static_cast<Type>(bits(word, 7, 0)); }
  constexpr Type from() const { return static_cast<Type>(bits(word, 15, 8)); }
  // A distribution, a part of each lane, a half of the register or an order.
  constexpr u32 choice() const { return bits(word, 23, 16); }
  constexpr bool roundsHybrid() const { return bits(word, 26, 24) == kHybridRounding; }
  constexpr Rounding rounding() const {
    return roundsHybrid() ? Rounding::NearestAway : static_cast<Rounding>(bits(word, 26, 24));
  }
  constexpr Saturation saturation() const { return static_cast<Saturation>(bits(word, 28, 27)); }
  // Otherwise what is not written becomes zero.
  constexpr bool merges() const { return bit(word, 29); }

  constexpr How with(Rounding mode, Saturation overflow) const {
    return {static_cast<u32>(withBits(withBits(word, 26, 24, indexOf(mode)), 28, 27, indexOf(overflow)))};
  }
};

// The functions below rely on this order.
// clang-format off
enum class RegisterOp : u8 {
  // Each lane of the result comes from the same lane of the sources.
  Add, Sub, Mul, Div, Mod, Max, Min, AbsDiff, LeakyRelu, ShiftLeft, ShiftRight, MulAdd, ScaleAdd,
  FusedMulAdd, Abs, Neg, Exp, Ln, Sqrt, Relu, RoundToIntegral,
  Convert, ExpDiff, MulConvert,
  Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual,
  AddCarry, SubCarry, WideMul,
  // Each byte does.
  And, Or, Xor, Not,
  // Bytes only move.
  Copy, Select, Duplicate, Interleave, Deinterleave, Pack, Permute, Squeeze,
  // Many lanes give one.
  Sum, Largest, Smallest, BlockSum, BlockLargest, BlockSmallest, PairSum,
  Histogram, CumulativeHistogram, CountEnabled, Unpack, Index, FirstLanes, OldMask, MaskFromBits, BitsFromMask,
};
// clang-format on

constexpr bool isLanewise(RegisterOp op) { return op <= RegisterOp::WideMul; }
constexpr bool isComparison(RegisterOp op) {
  return op >= RegisterOp::Equal && op <= RegisterOp::GreaterOrEqual;
}
constexpr bool onlyMoves(RegisterOp op) { return op >= RegisterOp::Copy && op <= RegisterOp::Squeeze; }
constexpr bool isReduction(RegisterOp op) { return op >= RegisterOp::Sum && op <= RegisterOp::PairSum; }

// Never stored as it is: its record function writes how its results depend on its sources.
struct RegisterCompute {
  static constexpr const char* kName = RegisterFlow::kName;
  RegisterOp op;
  VectorRegister* dst;
  VectorRegister* secondDst;
  const VectorRegister* a;
  const VectorRegister* b;
  const VectorRegister* c;
  const VectorRegister* mask;
  u64 scalar;
  How how;
};

enum class TransferOp : u8 {
  Load,
  LoadBytes,
  LoadBlocks,
  Gather,
  GatherBlocks,
  Prime,
  LoadUnaligned,
  Store,
  StoreBytes,
  StoreBlocks,
  Scatter,
  Append,
  Flush,
};

struct RegisterTransfer {
  TransferOp op;
  VectorRegister* data;
  VectorRegister* second;  // the odd elements, the indices, or the register for unaligned accesses
  const VectorRegister* mask;
  Address address;
  i64 count;  // of bytes in all or in an element, or the stride between blocks
  How how;

  constexpr bool stores() const { return op >= TransferOp::Store; }
};
template <class Record>
struct TransferAs : RegisterTransfer {
  static constexpr const char* kName = Record::kName;
};

namespace decode {

struct RegisterOperand : Word {
  static constexpr const char* kSpelling = "const void*";
  using Word::Word;
  VectorRegister* get() const { return __builtin_bit_cast(VectorRegister*, value); }
};

inline RegisterCompute registerCompute(const Context& at, RegisterOperand dst, RegisterOperand secondDst,
                                       RegisterOperand a, RegisterOperand b, RegisterOperand c,
                                       RegisterOperand mask, u64 scalar, u32 how) {
  return {
      at.op<RegisterOp>(), dst.get(), secondDst.get(), a.get(), b.get(), c.get(), mask.get(), scalar, {how}};
}

template <class Record>
TransferAs<Record> registerTransfer(const Context& at, RegisterOperand data, RegisterOperand second,
                                    RegisterOperand mask, Dst address, i64 count, u32 how) {
  return {{at.op<TransferOp>(), data.get(), second.get(), mask.get(), address, count, {how}}};
}

constexpr VectorFunction vectorFunction(const Context& /*at*/, bool entering) { return {entering}; }

constexpr MemoryBarrier memoryBarrier(const Context& /*at*/, u32 earlier, u32 later) {
  return {static_cast<u8>(earlier), static_cast<u8>(later)};
}

}  // namespace decode
}  // namespace npusan
