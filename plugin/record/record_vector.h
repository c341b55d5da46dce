// Record functions of the vector instructions whose footprint depends on data. Freestanding C++17.
#pragma once

#include "plugin/decode/vector.h"
#include "plugin/record/recorder.h"

namespace npusan {

inline u32 loadUbNumber(u64 offset, u32 bytes) {
  u32 value = 0;
  for (u32 i = 0; i < bytes; ++i) value |= u32{Platform::loadUb(offset + i)} << 8 * i;
  return value;
}

// Only an address in CMPMASK shapes a footprint, so only its 32 bits are mirrored.
inline void record(const Recorder& recorder, const MoveCmpMask& move) {
  if (!move.toUb)
    recorder.area().state.registers[Register::CmpMaskLow] = loadUbNumber(move.offset, sizeof(u32));
  recorder.write(move);
}

inline void record(const Recorder& recorder, Select select) {
  if (select.mode == SelectMode::Address)
    select.selectors = recorder.area().state.registers[Register::CmpMaskLow];
  if (select.mode == SelectMode::Address || select.mode == SelectMode::Scalar) {
    OperandDataWriter data(recorder);
    const u64 bytes = ceilDiv(select.mask.elements(select.repeats, lanesOf(select.dst.type)), 8);
    for (u64 at = 0; at < bytes; at += sizeof(u32))
      data.add(loadUbNumber(select.selectors + at, sizeof(u32)));
  }
  recorder.write(select);
}

inline void record(const Recorder& recorder, const Gather& gather) {
  {
    OperandDataWriter data(recorder);
    const u32 elements = gather.mask.elements(gather.repeats, gather.lanes());
    for (u32 i = 0; i < elements; ++i) {
      if (gather.mask.enables(i, gather.lanes()))
        data.add(loadUbNumber(gather.offsets + i * sizeof(u32), sizeof(u32)));
    }
  }
  recorder.write(gather);
}

inline void record(const Recorder& recorder, const Compact& compact) {
  if (compact.pattern == 0) {
    OperandDataWriter data(recorder);
    const u32 elements = compact.boundedElements();
    u32 word = 0;
    u8 byte = 0;
    for (u32 i = 0; i < elements; ++i) {
      const u32 lane = i % compact.lanes;
      const u64 row = compact.selectors + u64{i / compact.lanes} * compact.selectorStride * kBlockBytes;
      if (lane % 8 == 0) byte = Platform::loadUb(row + lane / 8);
      word = withBits(word, i % 32, i % 32, byte >> lane % 8);
      if (i % 32 != 31 && i + 1 != elements) continue;
      data.add(word);
      word = 0;
    }
  }
  recorder.write(compact);
}

inline void record(const Recorder& recorder, const SetBlockList& set) {
  for (u32 i = 0; i < kBlocksPerList; ++i) recorder.area().state.listedBlock(set.reg, i) = set.addresses[i];
  recorder.write(set);
}

inline void record(const Recorder& recorder, const LoadBlockList& load) {
  const u64 numbers = load.src + (load.highHalf ? LoadBlockList::kBytes : 0);
  for (u32 i = 0; i < kBlocksPerList; ++i) {
    recorder.area().state.listedBlock(load.reg, i) =
        loadUbNumber(numbers + i * sizeof(u16), sizeof(u16)) * kBlockBytes;
  }
  recorder.write(load);
}

inline void record(const Recorder& recorder, TransposeBlocks transpose) {
  for (u32 i = 0; i < kTileRows; ++i) {
    transpose.dst.addresses[i] = recorder.area().state.listedBlock(transpose.dst.reg, i);
    transpose.src.addresses[i] = recorder.area().state.listedBlock(transpose.src.reg, i);
  }
  recorder.write(transpose);
}

// Follows the merge up to the entry that empties a list.
inline void countConsumed(Merge& merge) {
  const auto rankOfHead = [&merge](u32 list) {
    const u64 head = merge.lists[list] + u64{merge.consumed[list]} * merge.entryBytes() + merge.scoreOffset();
    return rankOfScore(merge.type, loadUbNumber(head, bytesOf(merge.type)));
  };
  i64 ranks[Merge::kLists];
  for (u32 list = 0; list < Merge::kLists; ++list)
    ranks[list] = merge.lengthOf(list) > 0 ? rankOfHead(list) : INT64_MIN;
  for (;;) {
    u32 best = 0;
    for (u32 list = 1; list < Merge::kLists; ++list) best = ranks[list] > ranks[best] ? list : best;
    if (merge.lengthOf(best) == 0 || ++merge.consumed[best] == merge.lengthOf(best)) return;
    ranks[best] = rankOfHead(best);
  }
}

inline void record(const Recorder& recorder, Merge merge) {
  if (merge.stopsEarly) countConsumed(merge);
  recorder.write(merge);
}

}  // namespace npusan
