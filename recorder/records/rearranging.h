// Vector instructions that move elements about. Tags 104 to 127, and 162 to 164.
#pragma once

#include "recorder/records/vector_operands.h"

namespace npusan {

// Each of 8 dense source elements fills one block of a repeat.
struct Broadcast {
  u8 repeats;
  VectorOperand dst;
  u64 src;
  NPUSAN_RECORD(104, "block_broadcast", repeats, dst, src)
};

// Each enabled lane fetches an element, or a whole block, from `base` plus its own 32-bit offset.
// The offsets of the enabled lanes go ahead as operand data.
struct Gather {
  bool wholeBlocks;
  u8 repeats;
  VectorMask mask;
  VectorOperand dst;
  u64 offsets;
  u32 base;
  NPUSAN_RECORD(105, "gather", wholeBlocks, repeats, mask, dst, offsets, base)

  constexpr u32 lanes() const { return wholeBlocks ? kBlocksPerRepeat : lanesOf(dst.type); }
  constexpr u32 laneBytes() const { return wholeBlocks ? kBlockBytes : bytesOf(dst.type); }
};

// Writes the lanes that a pattern keeps, densely. Pattern 0 keeps those whose selector bit is set, and
// the bits of all `elements` go ahead as operand data.
struct Compact {
  // Far more than UB holds.
  static constexpr u32 kMaxElements = 1U << 23U;
  static constexpr u8 kKeepAll = 7;

  u8 pattern;
  u32 lanes;     // of each repeat; they may run on past 8 blocks
  u64 elements;  // of all repeats together
  u64 dst;
  VectorOperand src;
  u64 selectors;
  u16 selectorStride;
  NPUSAN_RECORD(106, "compact", pattern, lanes, elements, dst, src, selectors, selectorStride)

  constexpr u32 boundedElements() const {
    return lanes == 0 ? 0 : static_cast<u32>(elements < kMaxElements ? elements : kMaxElements);
  }
  // The other patterns keep lane `phase` of every `period`.
  constexpr u32 period() const { return pattern >= kKeepAll ? 1 : pattern <= 2 ? 2 : 4; }
  constexpr u32 phase() const { return (pattern + 1U) % period(); }
};

constexpr u32 kTileRows = 16;

// One dense tile of 16 by 16 elements of 16 bits.
struct Transpose {
  u64 dst;
  u64 src;
  NPUSAN_RECORD(107, "transpose", dst, src)
};

// A dense matrix of any size.
struct TransposeMatrix {
  Type type;
  u64 dst;
  u64 src;
  u16 rows;
  u16 columns;
  NPUSAN_RECORD(162, "transpose_matrix", type, dst, src, rows, columns)
};

// An address register lists 8 blocks.
struct SetBlockList {
  u8 reg;
  u32 addresses[kBlocksPerList];
  NPUSAN_RECORD(108, "set_block_list", reg, addresses)
};

// Loads 16-bit block numbers from one half of a block.
struct LoadBlockList {
  static constexpr u32 kBytes = kBlocksPerList * sizeof(u16);

  u8 reg;
  u64 src;
  bool highHalf;
  NPUSAN_RECORD(109, "load_block_list", reg, src, highHalf)
};

// The 16 blocks that a pair of address registers lists. Byte elements use one half of each.
struct BlockList {
  u8 reg;
  bool highHalf;
  u16 repeatStride;
  u32 addresses[kTileRows];  // the record function fills these in
  NPUSAN_FIELDS(reg, highHalf, repeatStride, addresses)
};

// The source blocks are the rows of a tile. Its columns fill the destination blocks, one after another.
struct TransposeBlocks {
  Type type;
  u8 repeats;
  BlockList dst;
  BlockList src;
  NPUSAN_RECORD(110, "transpose_blocks", type, repeats, dst, src)

  constexpr u32 rowBytes() const { return bytesOf(type) == 1 ? kBlockBytes / 2 : kBlockBytes; }
  // A lone repeat is moved by one stride.
  constexpr u32 firstRepeat() const { return repeats == 1 ? 1 : 0; }
};

// Sorted lists are made of entries with a score at byte 0 and a 32-bit index at byte 4.
constexpr u32 kEntryBytes = 8;

// The 310P sorts region proposals instead: a box's four sides, its score and label, and two spare elements.
constexpr u32 kProposalFields = 8;
constexpr u32 kScoreField = 4;
constexpr u32 kProposalsPerRepeat = 16;

// Puts dense elements into one field of as many proposals, or takes them out.
struct MoveProposalField {
  Type type;
  bool extracts;
  u8 field;
  u8 repeats;
  u64 dst;
  u64 src;
  NPUSAN_RECORD(163, "proposal_field", type, extracts, field, repeats, dst, src)
};

// Each repeat sorts its own proposals, highest score first.
struct SortProposals {
  Type type;
  u8 repeats;
  u64 dst;
  u64 src;
  NPUSAN_RECORD(164, "sort_proposals", type, repeats, dst, src)
};

// Rises with the score, given as the 4 bytes that start with it.
constexpr i64 rankOfScore(Type type, u32 word) {
  const unsigned sign = type == Type::F16 ? 15 : 31;
  const auto magnitude = static_cast<i64>(bits(word, sign - 1, 0));
  return bit(word, sign) ? -magnitude : magnitude;
}

// Each repeat sorts 32 scores, highest first.
struct Sort {
  static constexpr u32 kEntries = 32;

  Type type;
  u8 repeats;
  u64 dst;
  u64 scores;
  u64 indices;
  NPUSAN_RECORD(111, "sort", type, repeats, dst, scores, indices)
};

// Each repeat merges up to four sorted lists, and moves on by their total length.
struct Merge {
  static constexpr u32 kLists = 4;

  Type type;
  u8 repeats;
  u8 validLists;
  bool stopsEarly;  // when a list runs out
  u64 dst;
  u64 lists[kLists];
  u16 lengths[kLists];
  u16 consumed[kLists];  // if it stops early; the record function fills these in
  bool ofProposals = false;
  NPUSAN_RECORD(112, "merge", type, repeats, validLists, stopsEarly, dst, lists, lengths, consumed,
                ofProposals)

  constexpr u32 entryBytes() const { return ofProposals ? kProposalFields * bytesOf(type) : kEntryBytes; }
  constexpr u32 scoreOffset() const { return ofProposals ? kScoreField * bytesOf(type) : 0; }
  constexpr u32 lengthOf(u32 list) const { return bit(validLists, list) ? lengths[list] : 0; }
  constexpr u32 totalLength() const { return lengthOf(0) + lengthOf(1) + lengthOf(2) + lengthOf(3); }
};

}  // namespace npusan
