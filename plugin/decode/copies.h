// Decoders of the copies that keep the order of their bytes.
#pragma once

#include "plugin/decode/move_operands.h"
#include "recorder/records/copies.h"
#include "recorder/records/scalar.h"

namespace npusan::decode {

// The row's `op` is the destination's Owner.
template <class Family = BurstCopy>
constexpr Family burst(const Context& at, Dst dst, Src src, u8 /*sid*/, u16 bursts, u16 length, u16 srcGap,
                       u16 dstGap) {
  return {
      BurstCopy{dst, src, bursts, length, srcGap, dstGap, at.atomicModeFor(dst), {}, false, at.op<Owner>()}};
}

template <class Family = BurstCopy>
constexpr Family burstPacked(const Context& at, Dst dst, Src src, u64 c) {
  return burst<Family>(at, dst, src, 0, bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32), bits(c, 63, 48));
}

// The 950's count takes over the bits of the sid.
constexpr UbToUb wideBurstPacked(const Context& at, Dst dst, Src src, u64 c) {
  return burst<UbToUb>(at, dst, src, 0, bits(c, 15, 0), bits(c, 31, 16), bits(c, 47, 32), bits(c, 63, 48));
}

constexpr UbToUb wideBurst(const Context& at, Dst dst, Src src, u16 bursts, u16 length, u16 srcGap,
                           u16 dstGap) {
  return burst<UbToUb>(at, dst, src, 0, bursts, length, srcGap, dstGap);
}

constexpr ChannelPadding channelPadding(const Context& at, u64 mode) {
  return {saturatedByte(mode), mode == 0 ? 0 : patternOf(at[Register::Padding], 16)};
}

constexpr BurstCopy paddedBurst(const Context& at, Dst dst, Src src, u8 sid, u16 bursts, u16 length,
                                u16 srcGap, u16 dstGap, PadMode mode) {
  BurstCopy copy = burst(at, dst, src, sid, bursts, length, srcGap, dstGap);
  copy.padding = channelPadding(at, mode.value);
  return copy;
}

constexpr BurstCopy paddedBurstPacked(const Context& at, Dst dst, Src src, u64 c, PadMode mode) {
  BurstCopy copy = burstPacked(at, dst, src, c);
  copy.padding = channelPadding(at, mode.value);
  return copy;
}

constexpr BurstCopy byteBurst(const Context& at, Dst dst, Src src, u8 sid, u16 bursts, u16 length, u16 srcGap,
                              u16 dstGap, ByteMode mode) {
  BurstCopy copy = burst(at, dst, src, sid, bursts, length, srcGap, dstGap);
  copy.byteMode = mode.value != 0;
  return copy;
}

constexpr BurstCopy byteBurstPacked(const Context& at, Dst dst, Src src, u64 c, ByteMode mode) {
  BurstCopy copy = burstPacked(at, dst, src, c);
  copy.byteMode = mode.value != 0;
  return copy;
}

constexpr L1ToUb l1ToUb(const Context& at, Dst dst, Src src, bool secondCore, u16 bursts, u16 length,
                        u16 srcGap, u16 dstGap) {
  auto copy = burst<L1ToUb>(at, dst, src, 0, bursts, length, srcGap, dstGap);
  copy.dstOwner = secondCore ? Owner::Vector1 : Owner::Vector0;
  return copy;
}

constexpr L1ToUb l1ToUbPacked(const Context& at, Dst dst, Src src, u64 c) {
  return l1ToUb(at, dst, src, bit(c, 0), bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32), bits(c, 63, 48));
}

constexpr BurstCopyV2 burstV2(const Context& at, Dst dst, Src src, u8 /*sid*/, u32 bursts, u32 length,
                              u8 padMode, u8 /*l2*/, u64 srcPitch, u32 dstPitch) {
  return {dst, src, bursts, length, srcPitch, dstPitch, channelPadding(at, padMode)};
}

constexpr BurstCopyV2 burstV2Packed(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return burstV2(at, dst, src, 0, bits(c0, 20, 4), bits(c0, 41, 25), bits(c0, 59, 56), 0, bits(c1, 35, 0),
                 bits(c1, 56, 40));
}

constexpr MovAlign movAlign(const Context& at, AnyDst dst, AnySrc src, u8 /*sid*/, u16 bursts, u32 length,
                            u8 leftPad, u8 rightPad, u32 srcGap, u32 dstGap) {
  const BurstPadding padding =
      dst.space == Space::GM || leftPad + rightPad == 0
          ? BurstPadding{}
          : BurstPadding{leftPad, rightPad, true, patternOf(at[Register::MovPadValue], bitsOf(dst.type))};
  return {dst, src, dst.type, bursts, length, srcGap, dstGap, padding, at.atomicModeFor(dst)};
}

constexpr MovAlign movAlignPacked(const Context& at, AnyDst dst, AnySrc src, u64 c0, u64 c1) {
  return movAlign(at, dst, src, 0, bits(c0, 15, 4), bits(c0, 36, 16), bits(c0, 53, 48), bits(c0, 59, 54),
                  bits(c1, 31, 0), bits(c1, 63, 32));
}

constexpr Register registerAfter(Register first, unsigned places) {
  return static_cast<Register>(indexOf(first) + places);
}

// The row's `op` is its path's register of loop counts, which the two of pitches follow.
constexpr MovAlignV2 loopedCopy(const Context& at, Dst dst, Src src, u32 length, CopyLoop bursts,
                                BurstPadding padding) {
  const auto loop = [&at](unsigned level, u32 count) {
    const u64 pitches = at[registerAfter(at.op<Register>(), level)];
    return CopyLoop{count, bits(pitches, 39, 0), static_cast<u32>(bits(pitches, 60, 40))};
  };
  const u64 counts = at[at.op<Register>()];
  return {dst,
          src,
          dst.type,
          length,
          bursts,
          loop(1, bits(counts, 20, 0)),
          loop(2, bits(counts, 42, 21)),
          padding,
          at.atomicModeFor(dst)};
}

constexpr MovAlignV2 movAlignIn(const Context& at, Dst dst, Src src, u8 /*sid*/, u32 bursts, u32 length,
                                u8 leftPad, u8 rightPad, bool constantPad, u8 /*l2*/, u64 gmPitch,
                                u32 chipPitch) {
  const u64 value = at[dst.space == Space::UB ? Register::PadValueOutToUb : Register::PadValueOutToL1];
  return loopedCopy(
      at, dst, src, length, {bursts, gmPitch, chipPitch},
      {leftPad, rightPad, constantPad || leftPad + rightPad > 0, patternOf(value, bitsOf(dst.type))});
}

// No source gives the position of `constantPad`.
constexpr MovAlignV2 movAlignInPacked(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return movAlignIn(at, dst, src, 0, bits(c0, 24, 4), bits(c0, 45, 25), bits(c0, 51, 46), bits(c0, 57, 52),
                    true, 0, bits(c1, 39, 0), bits(c1, 60, 40));
}

constexpr MovAlignV2 movAlignOut(const Context& at, Dst dst, Src src, u8 /*sid*/, u32 bursts, u32 length,
                                 u8 /*l2*/, u64 gmPitch, u32 chipPitch) {
  return loopedCopy(at, dst, src, length, {bursts, gmPitch, chipPitch}, {});
}

constexpr MovAlignV2 movAlignOutPacked(const Context& at, Dst dst, Src src, u64 c0, u64 c1) {
  return movAlignOut(at, dst, src, 0, bits(c0, 24, 4), bits(c0, 45, 25), 0, bits(c1, 39, 0),
                     bits(c1, 60, 40));
}

constexpr NdDma ndDma(const Context& at, AnyDst dst, AnySrc src, u8 /*sid*/, u32 size0, u32 size1, u32 size2,
                      u32 size3, u32 size4, u8 leftPad, u8 rightPad, bool constantPad, u8 /*l2*/) {
  NdDma copy{dst, src, dst.type, {}, constantPad, patternOf(at[Register::PadValueNdDma], bitsOf(dst.type))};
  const u32 sizes[] = {size0, size1, size2, size3, size4};
  for (unsigned i = 0; i < NdDma::kRank; ++i) {
    const u64 pitches = at[registerAfter(Register::NdDmaStride0, i)];
    const u64 pads =
        i == 0 ? withBits(leftPad, 15, 8, rightPad) : at[Register::NdDmaPadCount] >> 16 * (i - 1);
    copy.dimensions[i] = {sizes[i], bits(pitches, 59, 20), static_cast<u32>(bits(pitches, 19, 0)),
                          static_cast<u8>(pads), static_cast<u8>(pads >> 8U)};
  }
  return copy;
}

constexpr NdDma ndDmaPacked(const Context& at, AnyDst dst, AnySrc src, u64 c0, u64 c1) {
  return ndDma(at, dst, src, 0, bits(c0, 23, 4), bits(c0, 43, 24), bits(c0, 63, 44), bits(c1, 19, 0),
               bits(c1, 39, 20), bits(c1, 47, 40), bits(c1, 55, 48), true, 0);
}

// An untyped source is half if it is to be converted.
template <class Family>
constexpr Family biasTable(const Context& /*at*/, DstOffset dst, Src src, u16 convert, u16 bursts, u16 length,
                           u16 srcGap, u16 dstGap) {
  const Type type = src.type != Type::Void ? src.type : convert != 0 ? Type::F16 : Type::U32;
  return {BiasTable{dst, src, type, convert != 0, bursts, length, srcGap, dstGap}};
}

template <class Family>
constexpr Family biasTablePacked(const Context& at, DstOffset dst, Src src, u64 c) {
  return biasTable<Family>(at, dst, src, bits(c, 3, 3), bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32),
                           bits(c, 63, 48));
}

constexpr FixpipeBuffer fixpipeBuffer(const Context& /*at*/, Dst dst, Src src, u16 bursts, u16 length,
                                      u16 srcPitch, u16 dstPitch) {
  const u8 table = bits(dst.offset, 19, 16);
  const Address start{table == 1 ? Space::FB_RELU : Space::FB, bits(dst.offset, 15, 0)};
  return {start, src, table, bursts, length, srcPitch, dstPitch};
}

constexpr FixpipeBuffer fixpipeBufferPacked(const Context& at, Dst dst, Src src, u64 c) {
  return fixpipeBuffer(at, dst, src, bits(c, 15, 4), bits(c, 31, 16), bits(c, 47, 32), bits(c, 63, 48));
}

constexpr ScalarAtomic scalarAtomic(const Context& at, Dst address, DstValue value) {
  return {at.op<ScalarAtomicOp>(), address, address.type, value.value, 0};
}

constexpr ScalarAtomic compareAndSwap(const Context& /*at*/, Dst address, DstValue expected, DstValue value) {
  return {ScalarAtomicOp::CompareAndSwap, address, address.type, value.value, expected.value};
}

// It adds in the type that set_st_atomic_cfg gave. With none it is an ordinary store.
constexpr Either<ScalarAccess, ScalarAtomic> storeAtomic(const Context& at, DstValue value, Dst address) {
  const auto type = static_cast<AtomicType>(bits(at[Register::StoreAtomic], 2, 0));
  const u32 size = bytesOf(address.type);
  if (type == AtomicType::None) return ScalarAccess{ScalarOp::Store, address, size, value.value};
  const Type sum = bytesOf(elementTypeOf(type)) == size ? elementTypeOf(type) : address.type;
  return ScalarAtomic{ScalarAtomicOp::Add, address, sum, value.value, 0};
}

constexpr Preload preload(const Context& /*at*/, Src address, i64 offset) {
  return {address + static_cast<u64>(offset)};
}

}  // namespace npusan::decode
