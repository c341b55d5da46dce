// Decoders of broadcast, gather, compaction, transposition and sorting.
#pragma once

#include "plugin/decode/vector_operands.h"

namespace npusan::decode {

constexpr Broadcast broadcast(const Context& /*at*/, Dst dst, Src src, u16 dstBlock, u16 dstRepeat,
                              u8 repeats) {
  return {repeats, strided(dst, dstBlock, dstRepeat), src.offset};
}

constexpr Broadcast broadcastPacked(const Context& at, Dst dst, Src src, u64 c) {
  return broadcast(at, dst, src, bits(c, 15, 0), packedDstRepeat(at, c), packedRepeats(c));
}

constexpr Gather gather(const Context& at, Dst dst, Src offsets, u32 base, u16 dstRepeat, u8 repeats) {
  return {false, repeats, maskAt(at), strided(dst, 1, dstRepeat), offsets.offset, base};
}

constexpr Gather gatherPacked(const Context& at, Dst dst, Src offsets, u64 c) {
  return gather(at, dst, offsets, bits(c, 31, 0), packedDstRepeat(at, c), packedRepeats(c));
}

constexpr Gather gatherBlocks(const Context& /*at*/, Dst dst, Src offsets, u32 base, u16 dstRepeat,
                              u8 dstBlock, u8 repeats) {
  return {true,           repeats, VectorMask::full(), strided(dst, dstBlock == 0 ? 1 : dstBlock, dstRepeat),
          offsets.offset, base};
}

constexpr Gather gatherBlocksPacked(const Context& at, Dst dst, Src offsets, u64 c) {
  return gatherBlocks(at, dst, offsets, bits(c, 31, 0), packedDstRepeat(at, c), bits(c, 47, 40),
                      packedRepeats(c));
}

// In count mode the count is the length of every repeat. Normal mode ignores the mask.
constexpr Compact compact(const Context& at, Dst dst, Src src, Src1 selectors, u16 repeats, u8 srcBlock,
                          u8 pattern, u16 srcRepeat, u16 selectorRepeat) {
  const VectorMask mask = maskAt(at);
  const u32 lanes = mask.countMode ? mask.count() : lanesOf(src.type);
  return {
      pattern,          lanes,         u64{lanes} * repeats, dst.offset, strided(src, srcBlock, srcRepeat),
      selectors.offset, selectorRepeat};
}

constexpr Compact compactPacked(const Context& at, Dst dst, Src src, Src1 selectors, u64 c) {
  return compact(at, dst, src, selectors, bits(c, 7, 0) | bits(c, 63, 56) << 8U, bits(c, 15, 8),
                 bits(c, 23, 16), bits(c, 39, 24), bits(c, 55, 40));
}

// The older form, whose count is a grand total.
constexpr Compact squeeze(const Context& at, Dst dst, Src src, Src1 selectors, u8 repeats, u8 srcBlock,
                          u8 pattern, u8 srcRepeat, u8 selectorRepeat) {
  Compact instruction =
      compact(at, dst, src, selectors, repeats, srcBlock, pattern, srcRepeat, selectorRepeat);
  if (maskAt(at).countMode) instruction.elements = instruction.lanes;
  instruction.lanes = lanesOf(src.type);
  return instruction;
}

// The pattern has the place of the second source's block stride.
constexpr Compact squeezeAsBinary(const Context& at, Dst dst, Src src, Src1 selectors, u8 repeats,
                                  u8 /*dstBlock*/, u8 srcBlock, u8 pattern, u8 /*dstRepeat*/, u8 srcRepeat,
                                  u8 selectorRepeat) {
  return squeeze(at, dst, src, selectors, repeats, srcBlock, pattern, srcRepeat, selectorRepeat);
}

constexpr Compact squeezePacked(const Context& at, Dst dst, Src src, Src1 selectors, u64 c) {
  return unpackBinary(squeezeAsBinary, c, at, dst, src, selectors);
}

constexpr Transpose transpose(const Context& /*at*/, Dst dst, Src src) { return {dst.offset, src.offset}; }

// Between the layouts [channel][pixel] and [pixel][channel].
constexpr TransposeMatrix transposeImage(const Context& /*at*/, Dst dst, Src src, u16 pixels, u16 channels,
                                         bool fromPixels) {
  return {dst.type, dst.offset, src.offset, fromPixels ? pixels : channels, fromPixels ? channels : pixels};
}

NPUSAN_OPERAND(ListRegister, "ub_addr8_t");
NPUSAN_OPERAND(ListPart, "vpart_t");
// Arrays in the kernel's own variables. The vendor's compiler loads them into registers.
NPUSAN_OPERAND(AddressArray, "const uint64_t*");
NPUSAN_OPERAND(PointerArray, "@1 $1* const*");

inline u64 elementOf(Word array, u32 index) { return __builtin_bit_cast(const u64*, array.value)[index]; }
constexpr u8 numberOf(ListRegister reg) { return reg.value % kBlockLists; }

inline SetBlockList setBlockList(const Context& /*at*/, ListRegister reg, AddressArray addresses) {
  SetBlockList instruction{numberOf(reg), {}};
  for (u32 i = 0; i < kBlocksPerList; ++i)
    instruction.addresses[i] = static_cast<u32>(elementOf(addresses, i));
  return instruction;
}

constexpr LoadBlockList loadBlockList(const Context& /*at*/, ListRegister reg, Src src, ListPart part) {
  return {numberOf(reg), src.offset, bit(part.value, 0)};
}

constexpr LoadBlockList loadBlockListAt(const Context& /*at*/, ListRegister reg, u64 src, bool highHalf) {
  return {numberOf(reg), src, highHalf};
}

constexpr TransposeBlocks transposeHalfBlocks(const Context& at, ListRegister dst, ListRegister src,
                                              u8 repeats, u16 dstRepeat, u16 srcRepeat, bool dstHighHalf,
                                              bool srcHighHalf) {
  return {at.variant.types[0],
          repeats,
          {numberOf(dst), dstHighHalf, dstRepeat, {}},
          {numberOf(src), srcHighHalf, srcRepeat, {}}};
}

constexpr TransposeBlocks transposeHalfBlocksPacked(const Context& at, ListRegister dst, ListRegister src,
                                                    u64 c, bool dstHighHalf, bool srcHighHalf) {
  return transposeHalfBlocks(at, dst, src, packedRepeats(c), bits(c, 15, 0), bits(c, 31, 16), dstHighHalf,
                             srcHighHalf);
}

constexpr TransposeBlocks transposeBlocks(const Context& at, ListRegister dst, ListRegister src, u8 repeats,
                                          u16 dstRepeat, u16 srcRepeat) {
  return transposeHalfBlocks(at, dst, src, repeats, dstRepeat, srcRepeat, false, false);
}

constexpr TransposeBlocks transposeBlocksPacked(const Context& at, ListRegister dst, ListRegister src,
                                                u64 c) {
  return transposeHalfBlocksPacked(at, dst, src, c, false, false);
}

constexpr Sort sort(const Context& /*at*/, Dst dst, Src scores, Src1 indices, u8 repeats) {
  return {dst.type, repeats, dst.offset, scores.offset, indices.offset};
}

constexpr Sort sortPacked(const Context& at, Dst dst, Src scores, Src1 indices, u64 c) {
  return sort(at, dst, scores, indices, packedRepeats(c));
}

// The row's `op` says whether it extracts.
constexpr MoveProposalField proposalField(const Context& at, Dst dst, Src src, u8 repeats, u8 field) {
  return {dst.type, at.op<bool>(), field, repeats, dst.offset, src.offset};
}

constexpr SortProposals sortProposals(const Context& /*at*/, Dst dst, Src src, u8 repeats) {
  return {dst.type, repeats, dst.offset, src.offset};
}

inline Merge merge(const Context& /*at*/, Dst dst, PointerArray lists, u8 repeats, u16 length0, u16 length1,
                   u16 length2, u16 length3, bool stopsEarly, u8 validLists) {
  Merge instruction{
      dst.type, repeats, validLists, stopsEarly, dst.offset, {}, {length0, length1, length2, length3}, {}};
  for (u32 i = 0; i < Merge::kLists; ++i) instruction.lists[i] = bit(validLists, i) ? elementOf(lists, i) : 0;
  return instruction;
}

inline Merge mergePacked(const Context& at, Dst dst, PointerArray lists, u64 lengths, u64 c) {
  return merge(at, dst, lists, bits(c, 7, 0), bits(lengths, 15, 0), bits(lengths, 31, 16),
               bits(lengths, 47, 32), bits(lengths, 63, 48), bit(c, 12), bits(c, 11, 8));
}

inline Merge mergeProposals(const Context& at, Dst dst, PointerArray lists, u64 c) {
  Merge instruction = merge(at, dst, lists, bits(c, 7, 0), bits(c, 19, 8), bits(c, 31, 20), bits(c, 43, 32),
                            bits(c, 55, 44), bit(c, 59), bits(c, 63, 60));
  instruction.ofProposals = true;
  return instruction;
}

}  // namespace npusan::decode
