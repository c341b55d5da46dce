// Reductions.
#include <cmath>
#include <utility>

#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/execute/vector/numbers.h"

namespace npusan::model {
namespace {

using LaneValues = std::array<float, kMaxLanes>;

// Gives `visit` each repeat with its values by lane, disabled lanes being 0.
template <class Visitor>
void forEachRow(Core& core, const Reduce& in, Visitor visit) {
  const u32 lanes = lanesOf(in.src.type);
  LaneOperand src(core, in.src);
  forEachRepeat(in.mask, in.repeats, lanes, [&](const Repeat& repeat) {
    LaneValues values;
    widen(in.src.type, src.load(repeat), std::span(values.data(), repeat.count));
    if (repeat.count < lanes) {
      const LaneValues packed = std::exchange(values, {});
      repeat.forEachLane([&](u32 lane, u32 place) { values[lane] = packed[place]; });
    }
    visit(repeat, values);
  });
}

// Writes the results of the groups that have an enabled lane.
void storeResults(Core& core, const Reduce& in, const Repeat& repeat, const u8* results) {
  const u64 group = in.lanesPerGroup();
  const u64 size = in.resultBytes();
  const Address row = inUb(in.dst + repeat.index * in.dstStride * (lanesOf(in.src.type) / group) * size);
  for (const LaneRun& run : repeat.runs) {
    const u64 first = run.first / group * size;
    core.write(row + first, results + first, ceilDiv(run.end, group) * size - first);
  }
}

// Neighbours are added in a tree, and each level is rounded to the element type.
void sum(Core& core, const Reduce& in) {
  const NumberFormat format{in.src.type, Rounding::NearestEven,
                            ctrl::saturatesHalves(core.state.registers[Register::Ctrl])};
  const u32 lanes = lanesOf(format.type);
  float total = 0;
  forEachRow(core, in, [&](const Repeat& repeat, LaneValues& values) {
    std::array<u8, kRepeatBytes> results;
    for (size_t count = lanes / 2; count >= lanes / in.lanesPerGroup(); count /= 2) {
      for (size_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
      narrow(std::span<const float>(values.data(), count), format, results.data());
      if (format.type != Type::F32) widen(format.type, results.data(), std::span(values.data(), count));
    }
    total += values[0];
    if (in.output != ReduceOutput::Accumulator) storeResults(core, in, repeat, results.data());
  });
  if (in.output == ReduceOutput::Accumulator)
    core.state.registers[Register::Accumulator] = narrowScalar(total, format);
}

// The first of equal values wins, and a NaN beats any number.
struct Extreme {
  float value = 0;
  u64 index = 0;
  bool found = false;

  void consider(ReduceOp op, float candidate, u64 at) {
    const bool beyond = op == ReduceOp::Max ? candidate > value : candidate < value;
    if (!found || beyond || (std::isnan(candidate) && !std::isnan(value))) *this = {candidate, at, true};
  }
};

u64 resultOf(const Reduce& in, const Extreme& extreme) {
  const u64 value = narrowScalar(extreme.value, {in.src.type});
  switch (in.output) {
    case ReduceOutput::ValueIndex: return value | extreme.index << bitsOf(in.src.type);
    case ReduceOutput::IndexValue: return extreme.index | value << bitsOf(in.src.type);
    case ReduceOutput::Index: return extreme.index;
    default: return value;
  }
}

void findExtremes(Core& core, const Reduce& in) {
  const u32 lanes = lanesOf(in.src.type);
  const int groupShift = std::countr_zero(in.lanesPerGroup());
  Extreme overall;
  forEachRow(core, in, [&](const Repeat& repeat, const LaneValues& values) {
    std::array<Extreme, kBlocksPerRepeat> extremes;
    repeat.forEachLane(
        [&](u32 lane, u32 /*place*/) { extremes[lane >> groupShift].consider(in.op, values[lane], lane); });
    std::array<u8, kRepeatBytes> results;
    for (size_t group = 0; group < lanes >> groupShift; ++group) {
      const u64 result = resultOf(in, extremes[group]);
      std::memcpy(&results[group * in.resultBytes()], &result, sizeof result);
    }
    storeResults(core, in, repeat, results.data());
    overall.consider(in.op, extremes[0].value, repeat.index * lanes + extremes[0].index);
  });
  if (in.group == ReduceGroup::Repeat && overall.found) {
    core.state.registers[Register::MaxMinCount] = narrowScalar(overall.value, {in.src.type}) | overall.index
                                                                                                   << 32U;
  }
}

}  // namespace

void execute(Core& core, const Reduce& in) {
  if (in.op == ReduceOp::Sum) return sum(core, in);
  findExtremes(core, in);
}

}  // namespace npusan::model
