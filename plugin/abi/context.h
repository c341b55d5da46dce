// What a decoder knows besides its operands, and the types of those operands. Freestanding C++17.
//
// A decoder is a function from a Context and one overload's operands to a record. Its parameter
// types give the intrinsic's prototype: an integer stands for itself, and the structs here carry
// their spelling, in which @N is the address space and $N the element type of the row's operand N.
#pragma once

#include "recorder/chip/chips.h"
#include "recorder/chip/registers.h"

namespace npusan {

struct CoreState {
  Chip chip;
  u64 l2AliasOffset;  // what the library adds to a GM pointer to bypass L2
  Registers registers;
  u32 listedBlocks[kBlockLists * kBlocksPerList];

  // The address of a block in an address register's list, which runs on into the next register's.
  constexpr u32& listedBlock(u32 reg, u32 index) {
    return listedBlocks[(reg * kBlocksPerList + index) % (kBlockLists * kBlocksPerList)];
  }

  // The one place where a GM pointer loses its cache hints.
  constexpr u64 normaliseGm(u64 pointer) const {
    constexpr u64 kTiB = u64{1} << 40U;
    if (chipHas<&ChipInfo::cacheHintsInTopBits>(chip)) return bits(pointer, 59, 0);
    return 24 * kTiB <= pointer && pointer <= 40 * kTiB ? pointer - l2AliasOffset : pointer;
  }
  constexpr Address address(Space space, u64 pointer) const {
    return {space, space == Space::GM ? normaliseGm(pointer) : pointer};
  }
};

// The constants that tell apart the overloads which share a decoder.
struct Variant {
  static constexpr unsigned kOperands = 3;
  u16 opcode;
  Pipe pipe;
  u8 op;  // means what the decoder wants it to
  Space spaces[kOperands];
  Type types[kOperands];
};

struct Context {
  const Variant& variant;
  const CoreState& core;

  template <class Enum>
  constexpr Enum op() const {
    return static_cast<Enum>(variant.op);
  }
  constexpr u64 operator[](Register name) const { return core.registers[name]; }

  constexpr AtomicMode atomicModeFor(Address dst) const {
    const u64 word = (*this)[Register::Ctrl];
    if (dst.space != Space::GM || ctrl::atomicType(word) == AtomicType::None) return {};
    return {ctrl::atomicType(word), ctrl::atomicOp(word)};
  }
};

// What a decoder returns when an intrinsic is one of two instructions, and its operands or the registers say
// which.
template <class Usual, class Rare>
struct Either {
  static constexpr const char* kName = Usual::kName;

  constexpr Either(const Usual& instruction) : usual(instruction) {}
  constexpr Either(const Rare& instruction) : isRare(true), rare(instruction) {}

  bool isRare = false;
  Usual usual{};
  Rare rare{};
};

template <unsigned N>
struct Pointer : Address {
  static constexpr const char* kSpelling = N == 0 ? "@0 $0*" : N == 1 ? "@1 const $1*" : "@2 const $2*";
  Type type;

  constexpr Pointer(const Context& at, u64 word)
      : Address(at.core.address(at.variant.spaces[N], word)), type(at.variant.types[N]) {}
};
using Dst = Pointer<0>;
using Src = Pointer<1>;
using Src1 = Pointer<2>;

// The base of operands that are just their bits.
struct Word {
  u64 value;
  constexpr Word(const Context& /*at*/, u64 word) : value(word) {}
};

#define NPUSAN_OPERAND(Name, spelling)                 \
  struct Name : ::npusan::Word {                       \
    static constexpr const char* kSpelling = spelling; \
    using Word::Word;                                  \
  }

// A value of an operand's element type.
NPUSAN_OPERAND(DstValue, "$0");
NPUSAN_OPERAND(SrcValue, "$1");
NPUSAN_OPERAND(HalfValue, "half");
NPUSAN_OPERAND(FloatValue, "float");

template <class Parameter>
constexpr Parameter operandFrom(const Context& at, u64 word) {
  if constexpr (__is_class(Parameter)) {
    return Parameter(at, word);
  } else {
    return static_cast<Parameter>(word);
  }
}

template <class Result, class... Parameters, class... Words>
[[gnu::always_inline]] constexpr Result decodeWords(Result (*decoder)(const Context&, Parameters...),
                                                    const Context& at, Words... words) {
  return decoder(at, operandFrom<Parameters>(at, words)...);
}

// Operands travel from an entry point to its decoder as 64-bit words.
template <class Operand>
constexpr u64 toWord(Operand operand) {
  if constexpr (__is_integral(Operand)) {
    return static_cast<u64>(operand);
  } else if constexpr (sizeof(Operand) == sizeof(u16)) {
    return __builtin_bit_cast(u16, operand);
  } else {
    return __builtin_bit_cast(u32, operand);
  }
}

template <class Value>
constexpr Value fromWord(u64 word) {
  if constexpr (__is_integral(Value)) {
    return static_cast<Value>(word);
  } else if constexpr (sizeof(Value) == sizeof(u16)) {
    return __builtin_bit_cast(Value, static_cast<u16>(word));
  } else {
    return __builtin_bit_cast(Value, static_cast<u32>(word));
  }
}

}  // namespace npusan
