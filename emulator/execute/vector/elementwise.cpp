// Arithmetic and conversions.
#include <cmath>

#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/execute/vector/numbers.h"
#include "emulator/memory/elements.h"

namespace npusan::model {
namespace {

// The operands of some lanes. Results replace `first`.
template <class Number>
struct Operands {
  Batch<Number> first;
  Batch<Number> second;
  Batch<Number> old;  // what the destination held
  u32 count;

  template <class Function>
  void each(Function function) {
    for (u32 i = 0, end = count; i < end; ++i) {
      if constexpr (std::is_invocable_v<Function, Number>) {
        first[i] = function(first[i]);
      } else if constexpr (std::is_invocable_v<Function, Number, Number>) {
        first[i] = function(first[i], second[i]);
      } else {
        first[i] = function(first[i], second[i], old[i]);
      }
    }
  }
};

template <class Number>
Number relu(Number x) {
  return std::max<Number>(x, 0);
}

// A NaN in either operand is the result.
template <class N>
void computeCommon(ElementOp op, Operands<N>& lanes) {
  switch (op) {
    case ElementOp::Abs: return lanes.each([](N a) { return std::abs(a); });
    case ElementOp::Relu: return lanes.each([](N a) { return relu(a); });
    case ElementOp::Add: return lanes.each([](N a, N b) { return a + b; });
    case ElementOp::Sub: return lanes.each([](N a, N b) { return a - b; });
    case ElementOp::Mul: return lanes.each([](N a, N b) { return a * b; });
    case ElementOp::Max: return lanes.each([](N a, N b) { return a < b || std::isnan(b) ? b : a; });
    case ElementOp::Min: return lanes.each([](N a, N b) { return b < a || std::isnan(b) ? b : a; });
    case ElementOp::AddRelu: return lanes.each([](N a, N b) { return relu(a + b); });
    case ElementOp::SubRelu: return lanes.each([](N a, N b) { return relu(a - b); });
    default: return;  // a conversion is all in the narrowing
  }
}

// A multiply-add is not fused: its product is rounded to the destination's type first.
void roundProducts(const Elementwise& in, Operands<float>& lanes) {
  if (in.dst.type == Type::F32) return;
  const std::span<float> products(lanes.first.data(), lanes.count);
  BatchBytes elements;
  narrow(std::span<const float>(products), {in.dst.type, in.rounding, in.saturate}, elements.data());
  widen(in.dst.type, elements.data(), products);
}

void compute(const Elementwise& in, Operands<float>& lanes) {
  const auto deqScale = [&in] { return widenScalar<float>(Type::F16, in.scalar); };
  switch (in.op) {
    case ElementOp::Exp: return lanes.each([](float a) { return std::exp(a); });
    case ElementOp::Ln: return lanes.each([](float a) { return std::log(a); });
    case ElementOp::Reciprocal: return lanes.each([](float a) { return 1 / a; });
    case ElementOp::Sqrt: return lanes.each([](float a) { return std::sqrt(a); });
    case ElementOp::Rsqrt: return lanes.each([](float a) { return 1 / std::sqrt(a); });
    case ElementOp::Div: return lanes.each([](float a, float b) { return a / b; });
    case ElementOp::LeakyRelu: return lanes.each([](float a, float b) { return a < 0 ? a * b : a; });
    case ElementOp::MulAdd:
      lanes.each([](float a, float b) { return a * b; });
      roundProducts(in, lanes);
      return lanes.each([](float product, float /*b*/, float old) { return product + old; });
    case ElementOp::ScaleAdd:
    case ElementOp::ScaleAddRelu:
      lanes.each([](float a, float /*b*/, float old) { return a * old; });
      roundProducts(in, lanes);
      return computeCommon(in.op == ElementOp::ScaleAdd ? ElementOp::Add : ElementOp::AddRelu, lanes);
    case ElementOp::RoundToIntegral:
      return lanes.each([&in](float a) { return roundToIntegral(a, in.rounding); });
    case ElementOp::Dequantise: return lanes.each([scale = deqScale()](float a) { return a * scale; });
    case ElementOp::AddDequantiseRelu:
      return lanes.each([scale = deqScale()](float a, float b) { return relu((a + b) * scale); });
    default: return computeCommon(in.op, lanes);
  }
}

void compute(const Elementwise& in, Operands<i64>& lanes) {
  // No element has more than 32 bits to shift out.
  const u64 distance = std::min<u64>(in.scalar, 33);
  const i64 half = i64{1} << distance >> 1U;
  switch (in.op) {
    case ElementOp::Not: return lanes.each([](i64 a) { return ~a; });
    case ElementOp::And: return lanes.each([](i64 a, i64 b) { return a & b; });
    case ElementOp::Or: return lanes.each([](i64 a, i64 b) { return a | b; });
    case ElementOp::ShiftLeft: return lanes.each([distance](i64 a) { return a << distance; });
    case ElementOp::ShiftRight: return lanes.each([distance](i64 a) { return a >> distance; });
    case ElementOp::ShiftRightRounding: return lanes.each([=](i64 a) { return (a + half) >> distance; });
    default: return computeCommon(in.op, lanes);
  }
}

struct Streams {
  LaneOperand dst;
  LaneOperand src0;
  LaneOperand src1;

  Streams(Core& core, const Elementwise& in) : dst(core, in.dst), src0(core, in.src0), src1(core, in.src1) {}

  // Takes many repeats at once if every operand is dense.
  template <class Visitor>
  void forEachBatch(const Elementwise& in, Visitor visit) {
    const u32 lanes = in.lanes();
    const bool dense = dst.dense(lanes) && (!in.src0.present() || src0.dense(lanes)) &&
                       (!in.src1.present() || src1.dense(lanes));
    if (!dense || !enablesAll(in.mask, lanes)) return forEachRepeat(in.mask, in.repeats, lanes, visit);
    for (LaneOperand* operand : {&dst, &src0, &src1}) operand->regroup(kBatchLanes);
    forEachFullRepeat(in.mask.elements(in.repeats, lanes), kBatchLanes, visit);
  }
};

u32 largestBatch(const Elementwise& in) {
  return std::min(kBatchLanes, in.mask.elements(in.repeats, in.lanes()));
}

template <class Number>
void calculate(Core& core, const Elementwise& in) {
  Streams streams(core, in);
  Operands<Number> lanes;
  BatchBytes results;
  if (!in.src1.present())
    std::fill_n(lanes.second.begin(), largestBatch(in), widenScalar<Number>(in.src0.type, in.scalar));
  streams.forEachBatch(in, [&](const Repeat& repeat) {
    lanes.count = repeat.count;
    const std::span<Number> first(lanes.first.data(), repeat.count);
    widen(in.src0.type, streams.src0.load(repeat), first);
    if (in.src1.present())
      widen(in.src1.type, streams.src1.load(repeat), std::span(lanes.second.data(), repeat.count));
    if (in.readsDst())
      widen(in.dst.type, streams.dst.load(repeat), std::span(lanes.old.data(), repeat.count));
    compute(in, lanes);
    narrow(std::span<const Number>(first), {in.dst.type, in.rounding, in.saturate}, results.data());
    streams.dst.store(repeat, results.data());
  });
}

void fill(Core& core, const Elementwise& in) {
  const u32 word = bytesOf(in.dst.type) == sizeof(u16) ? bits(in.scalar, 15, 0) * 0x10001U : in.scalar;
  Batch<u32> words;
  std::fill_n(words.begin(), largestBatch(in), word);
  Streams streams(core, in);
  streams.forEachBatch(in, [&](const Repeat& repeat) {
    streams.dst.store(repeat, reinterpret_cast<const u8*>(words.data()));
  });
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
  const bool dequantises = in.op == ElementOp::Dequantise || in.op == ElementOp::AddDequantiseRelu;
  if (isFloating(in.src0.type) || dequantises) return calculate<float>(core, in);
  calculate<i64>(core, in);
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
