// Special registers. They are per core, keep their value, and are sampled when an instruction issues.
// Freestanding C++17.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

NPUSAN_ENUM(Register, MaskLow, MaskHigh, Ctrl, FftsBase, StoreAtomic,
            // Data movement and the cube.
            NdPara, Loop3Para, ChannelPara, Fpc, QuantPre, QuantPost, LreluAlpha, Fmatrix, FmatrixB, L3dRpt,
            L3dRptB, L1Boundary, Padding, PaddingB, MovPadValue, Mte2NzPara, Mte2SrcPara, LoopSizeOutToUb,
            Loop1StrideOutToUb, Loop2StrideOutToUb, LoopSizeUbToOut, Loop1StrideUbToOut, Loop2StrideUbToOut,
            LoopSizeOutToL1, Loop1StrideOutToL1, Loop2StrideOutToL1, NdDmaStride0, NdDmaStride1, NdDmaStride2,
            NdDmaStride3, NdDmaStride4, NdDmaPadCount, PadValueOutToUb, PadValueOutToL1, PadValueNdDma, Aipp0,
            Aipp1, Aipp9,
            // The vector unit.
            DeqScale, CmpMaskLow, CmpMaskHigh, Accumulator, MaxMinCount, ReservedCount, MergeCounts,
            // Read-only: where this core stands in the launch.
            BlockIndex, BlockCount, SubBlockIndex, SubBlockCount, CoreId, ArchVersion, Cycle,
            // Any register that changes neither a footprint nor a result. It reads as 0.
            Inert,
            // What set_l1_2d and its kin fill with.
            FillPattern)

// Bits [high:low] of a word, as the hardware manuals write them.
constexpr u64 bits(u64 word, unsigned high, unsigned low) { return word << (63 - high) >> (63 - high + low); }
constexpr bool bit(u64 word, unsigned position) { return bits(word, position, position) != 0; }
constexpr u64 withBits(u64 word, unsigned high, unsigned low, u64 value) {
  const u64 field = bits(~u64{0}, high, low) << low;
  return (word & ~field) | (value << low & field);
}

// Numbered as in CTRL.
NPUSAN_ENUM(AtomicType, None, F32, F16, S16, S32, S8, BF16, Reserved)
NPUSAN_ENUM(AtomicOp, Add, Max, Min, Reserved)

constexpr Type elementTypeOf(AtomicType type) {
  switch (type) {
    case AtomicType::F16: return Type::F16;
    case AtomicType::BF16: return Type::BF16;
    case AtomicType::S16: return Type::S16;
    case AtomicType::S32: return Type::S32;
    case AtomicType::S8: return Type::S8;
    default: return Type::F32;
  }
}

// How a copy to GM combines with what is there.
struct AtomicMode {
  AtomicType type;
  AtomicOp op;
  NPUSAN_FIELDS(type, op)

  constexpr bool enabled() const { return type != AtomicType::None; }
};

namespace ctrl {
constexpr unsigned kCountModeBit = 56;
constexpr bool countMode(u64 word) { return bit(word, kCountModeBit); }
constexpr u64 withCountMode(u64 word, bool on) {
  return withBits(word, kCountModeBit, kCountModeBit, on ? 1 : 0);
}
// Half and bfloat16 results saturate, and NaN becomes 0, unless this bit is set.
constexpr unsigned kKeepsInfinityBit = 48;
constexpr bool saturatesHalves(u64 word) { return !bit(word, kKeepsInfinityBit); }
constexpr unsigned kGlobalSaturationBit = 60;
constexpr bool readsE4M3AsHiFloat8(u64 word) { return bit(word, 45); }
constexpr bool multipliesInHf32(u64 word) { return bit(word, 46); }
constexpr bool roundsHf32TiesAway(u64 word) { return bit(word, 47); }
constexpr bool saturatesIntegers(u64 word) { return bit(word, 53); }
constexpr bool saturatesCasts(u64 word) { return !bit(word, 59); }
// On the 950. Otherwise each conversion says for itself whether it saturates.
constexpr bool saturatesGlobally(u64 word) { return bit(word, 60); }
constexpr bool keepsNanInFp8(u64 word) { return bit(word, 50); }
constexpr AtomicType atomicType(u64 word) { return static_cast<AtomicType>(bits(word, 8, 6)); }
constexpr u64 withAtomicType(u64 word, AtomicType type) { return withBits(word, 8, 6, indexOf(type)); }
constexpr AtomicOp atomicOp(u64 word) { return static_cast<AtomicOp>(bits(word, 10, 9)); }
constexpr u64 withAtomicOp(u64 word, AtomicOp op) { return withBits(word, 10, 9, indexOf(op)); }
}  // namespace ctrl

class Registers {
 public:
  // No source gives reset values; these are the ones the vendor's library leaves behind.
  constexpr Registers() {
    constexpr u64 kOnePassOfEachLoop = 1U | 1U << 21U;
    (*this)[Register::MaskLow] = (*this)[Register::MaskHigh] = ~u64{0};
    (*this)[Register::Ctrl] = u64{1} << ctrl::kKeepsInfinityBit;
    (*this)[Register::L3dRpt] = (*this)[Register::L3dRptB] = withBits(0, 23, 16, 1);
    (*this)[Register::LoopSizeOutToUb] = kOnePassOfEachLoop;
    (*this)[Register::LoopSizeUbToOut] = kOnePassOfEachLoop;
    (*this)[Register::LoopSizeOutToL1] = kOnePassOfEachLoop;
  }

  constexpr u64& operator[](Register name) { return values_[indexOf(name)]; }
  constexpr u64 operator[](Register name) const { return values_[indexOf(name)]; }

 private:
  u64 values_[kEnumSize<Register>] = {};
};

}  // namespace npusan
