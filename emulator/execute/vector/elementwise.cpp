// Arithmetic and conversions.
#include <cmath>

#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/numbers/elements.h"
#include "emulator/numbers/numbers.h"

namespace npusan::model {
namespace {

// All its lanes are enabled, and lie end to end.
bool isWhollyDense(const Elementwise& in) {
  const u32 lanes = in.lanes();
  const bool oneRepeat = in.mask.elements(in.repeats, lanes) <= lanes;
  const auto fits = [=](const VectorOperand& operand) {
    return !operand.present() || (oneRepeat ? operand.blockStride == 1 : isDense(operand, lanes));
  };
  return enablesAll(in.mask, lanes) && fits(in.dst) && fits(in.src0) && fits(in.src1);
}

struct Streams {
  LaneOperand dst;
  LaneOperand src0;
  LaneOperand src1;

  Streams(Core& core, const Elementwise& in) : dst(core, in.dst), src0(core, in.src0), src1(core, in.src1) {}

  // Takes many repeats at once if every operand is dense.
  template <class Visitor>
  void forEachBatch(const Elementwise& in, Visitor visit) {
    if (!isWhollyDense(in)) return forEachRepeat(in.mask, in.repeats, in.lanes(), visit);
    for (LaneOperand* operand : {&dst, &src0, &src1}) operand->regroup(kBatchLanes);
    forEachFullRepeat(in.mask.elements(in.repeats, in.lanes()), kBatchLanes, visit);
  }
};

// Does a dense instruction in one go, unless a result could land on a source that has yet to be read.
bool calculateInPlace(Core& core, const Elementwise& in) {
  const u32 count = in.mask.elements(in.repeats, in.lanes());
  const u64 resultBytes = ceilDiv(count * bitsOf(in.dst.type), 8);
  const auto source = [&](const VectorOperand& operand) -> const u8* {
    const u64 bytes = ceilDiv(count * bitsOf(operand.type), 8);
    const bool same = operand.offset == in.dst.offset && bitsOf(operand.type) == bitsOf(in.dst.type);
    const bool apart =
        operand.offset + bytes <= in.dst.offset || in.dst.offset + resultBytes <= operand.offset;
    return same || apart ? core.viewUnwatched(inUb(operand.offset), bytes, false) : nullptr;
  };
  const u8* src0 = source(in.src0);
  const u8* src1 = in.src1.present() ? source(in.src1) : src0;
  u8* dst = src0 != nullptr && src1 != nullptr ? core.viewUnwatched(inUb(in.dst.offset), resultBytes, true)
                                               : nullptr;
  if (dst != nullptr) kernels().calculate(in, {dst, src0, src1, dst, count});
  return dst != nullptr;
}

void calculateInBatches(Core& core, const Elementwise& in) {
  Streams streams(core, in);
  BatchBytes results;
  // A mask that parts the 4-bit lanes of a byte is a fault, and stores more bytes than the results fill.
  if (in.dst.type == Type::S4) results.fill(0);
  streams.forEachBatch(in, [&](const Repeat& repeat) {
    kernels().calculate(in, {results.data(), streams.src0.load(repeat),
                             in.src1.present() ? streams.src1.load(repeat) : nullptr,
                             in.readsDst() ? streams.dst.load(repeat) : nullptr, repeat.count});
    streams.dst.store(repeat, results.data());
  });
}

void fill(Core& core, const Elementwise& in) {
  const u32 word = bytesOf(in.dst.type) == sizeof(u16) ? bits(in.scalar, 15, 0) * 0x10001U : in.scalar;
  std::array<u32, kBatchLanes> words;
  std::fill_n(words.begin(), std::min(kBatchLanes, in.mask.elements(in.repeats, in.lanes())), word);
  Streams streams(core, in);
  streams.forEachBatch(in, [&](const Repeat& repeat) { streams.dst.store(repeat, bytesAt(words.data())); });
}

// Repeats of `count` elements each, taken 8 blocks at a time.
void copyRows(Core& core, const Elementwise& in) {
  for (u64 row = 0; row < in.repeats; ++row) {
    const auto stretch = [row](VectorOperand operand, u64 index) {
      operand.offset +=
          (row * operand.repeatStride + index * kBlocksPerRepeat * operand.blockStride) * kBlockBytes;
      operand.repeatStride = 0;
      return operand;
    };
    forEachRepeat(in.mask, 1, in.lanes(), [&](const Repeat& repeat) {
      LaneOperand src(core, stretch(in.src0, repeat.index));
      LaneOperand(core, stretch(in.dst, repeat.index)).store(repeat, src.load(repeat));
    });
  }
}

// The scale is a float cut to 10 fraction bits. The product saturates to 9 bits before the offset is added.
u8 requantised(i16 value, u64 config) {
  const auto scale = std::bit_cast<float>(static_cast<u32>(bits(config, 31, 13) << 13U));
  const i64 offset = static_cast<i64>(bits(config, 44, 37)) - (bit(config, 45) ? 256 : 0);
  const float product = std::nearbyint(static_cast<float>(value) * scale);
  const i64 sum = (std::isnan(product) ? 0 : static_cast<i64>(std::clamp(product, -256.0F, 255.0F))) + offset;
  return static_cast<u8>(bit(config, 46) ? std::clamp<i64>(sum, INT8_MIN, INT8_MAX)
                                         : std::clamp<i64>(sum, 0, UINT8_MAX));
}

}  // namespace

void execute(Core& core, const Elementwise& in) {
  if (in.op == ElementOp::Fill) return fill(core, in);
  if (in.countsPerRepeat()) return copyRows(core, in);
  if (!isWhollyDense(in) || !calculateInPlace(core, in)) calculateInBatches(core, in);
}

void execute(Core& core, const Requantise& in) {
  constexpr u32 kPerBlock = Requantise::kLanesPerBlock;
  VectorOperand half = in.dst;
  half.offset += in.highHalf ? kPerBlock : 0;
  const LaneOperand dst(core, half, kPerBlock);
  LaneOperand src(core, in.src);
  std::array<u64, kPerBlock> configs;
  configs.fill(in.deqScale);
  forEachRepeat(in.mask, in.repeats, kMaxLanes, [&](const Repeat& repeat) {
    if (in.usesTable && repeat.index == 0) core.read(inUb(in.table()), configs.data(), sizeof configs);
    const u8* values = src.load(repeat);
    std::array<u8, kMaxLanes> results;
    repeat.forEachLane([&](u32 lane, u32 place) {
      results[place] = requantised(loadElement<i16>(values + place * sizeof(i16)), configs[lane % kPerBlock]);
    });
    dst.store(repeat, results.data());
  });
}

}  // namespace npusan::model
