#include "host_analyzer/footprint/vector.h"

#include <bit>

namespace npusan {
namespace {

// Lanes [first, end) of `repeats` repeats, starting at repeat `firstRepeat`.
struct LaneRun {
  i64 first;
  i64 end;
  i64 firstRepeat;
  i64 repeats;
};

template <class Visitor>
void forEachLaneRun(const VectorMask& mask, i64 repeats, i64 lanes, Visitor visit) {
  if (mask.countMode) {
    const i64 count = static_cast<u32>(mask.low);
    if (count >= lanes) visit(LaneRun{0, lanes, 0, count / lanes});
    if (count % lanes != 0) visit(LaneRun{0, count % lanes, count / lanes, 1});
    return;
  }
  const auto enabled = static_cast<unsigned __int128>(mask.high) << 64U | static_cast<u64>(mask.low);
  const auto runOfOnes = [](unsigned __int128 word) {
    const int low = std::countr_one(static_cast<u64>(word));
    return low < 64 ? low : 64 + std::countr_one(static_cast<u64>(word >> 64U));
  };
  for (i64 lane = runOfOnes(~enabled); lane < std::min<i64>(lanes, 128);) {
    const i64 end = std::min(lanes, lane + runOfOnes(enabled >> lane));
    visit(LaneRun{lane, end, 0, repeats});
    lane = end < 128 ? end + runOfOnes(~enabled >> end) : end;
  }
}

// A partial first block, whole blocks, and a partial last block.
void addLanes(const Footprint::Builder& builder, const VectorOperand& operand, const LaneRun& run) {
  const i64 size = bytesOf(operand.type);
  const i64 blockPitch = i64{operand.blockStride} * kBlockBytes;
  const Dim repeats{run.repeats, i64{operand.repeatStride} * kBlockBytes};
  for (i64 byte = run.first * size; byte < run.end * size;) {
    const i64 left = run.end * size - byte;
    const i64 length = std::min(left, kBlockBytes - byte % kBlockBytes);
    const i64 count = length == kBlockBytes ? left / kBlockBytes : 1;
    builder.add(run.firstRepeat * repeats.pitch + byte / kBlockBytes * blockPitch + byte % kBlockBytes,
                length, {{count, blockPitch}, repeats});
    byte += count * length;
  }
}

Address laneAddress(const VectorOperand& operand, i64 repeat, i64 lane) {
  const i64 byte = lane * bytesOf(operand.type);
  const i64 block = repeat * operand.repeatStride + byte / kBlockBytes * operand.blockStride;
  return Address{Space::UB, operand.offset} + (block * kBlockBytes + byte % kBlockBytes);
}

i64 lanesOf(const Elementwise& instruction) { return kRepeatBytes / bytesOf(instruction.dst.type); }

}  // namespace

void describe(const Elementwise& instruction, Footprint& footprint) {
  const auto addOperand = [&](const Footprint::Builder& builder, const VectorOperand& operand) {
    forEachLaneRun(instruction.mask, instruction.repeats, lanesOf(instruction),
                   [&](const LaneRun& run) { addLanes(builder, operand, run); });
  };
  for (const VectorOperand& source : {instruction.src0, instruction.src1}) {
    if (source.type != Type::Void) addOperand(footprint.reads({Space::UB, source.offset}), source);
  }
  addOperand(footprint.writes({Space::UB, instruction.dst.offset}), instruction.dst);
}

void trace(const Elementwise& instruction, Flow& flow) {
  forEachLaneRun(instruction.mask, instruction.repeats, lanesOf(instruction), [&](const LaneRun& run) {
    for (const VectorOperand& source : {instruction.src0, instruction.src1}) {
      if (source.type == Type::Void) continue;
      for (i64 repeat = run.firstRepeat; repeat < run.firstRepeat + run.repeats; ++repeat) {
        for (i64 lane = run.first; lane < run.end; ++lane) {
          flow.mix(laneAddress(instruction.dst, repeat, lane), bytesOf(instruction.dst.type),
                   laneAddress(source, repeat, lane), bytesOf(source.type));
        }
      }
    }
  });
}

}  // namespace npusan
