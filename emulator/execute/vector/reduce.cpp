// Reductions.
#include <cmath>
#include <optional>

#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/numbers/elements.h"
#include "emulator/numbers/numbers.h"

namespace npusan::model {
namespace {

// Dense repeats are folded this many lanes at a time.
constexpr u32 kFoldedLanes = 2048;

// Consecutive repeats that have the same lanes enabled.
struct Rows {
  Repeat first;
  u32 count;
  const u8* elements;  // the enabled ones
};

class Reduction {
 public:
  Reduction(Core& core, const Reduce& in)
      : core_(&core),
        in_(&in),
        lanes_(lanesOf(in.src.type)),
        groups_(lanes_ / in.lanesPerGroup()),
        format_{in.src.type, Rounding::NearestEven,
                in.op == ReduceOp::Sum && ctrl::saturatesHalves(core.state.registers[Register::Ctrl])} {}

  void run() {
    const Reduce& in = *in_;
    const u32 done = takeDenseRepeats();
    if (done == 0 || done * lanes_ < in.mask.elements(in.repeats, lanes_)) {
      LaneOperand src(*core_, in.src);
      forEachRepeat(in.mask, in.repeats, lanes_, [&](const Repeat& repeat) {
        if (repeat.index >= done) take({repeat, 1, src.load(repeat)});
      });
    }
    Registers& registers = core_->state.registers;
    if (in.output == ReduceOutput::Accumulator)
      registers[Register::Accumulator] = narrowScalar(total_, format_);
    if (best_) registers[Register::MaxMinCount] = narrowScalar(best_->value, format_) | best_->index << 32U;
  }

 private:
  struct Extreme {
    float value;
    u64 index;
  };

  u64 resultPitch() const { return u64{in_->dstStride} * groups_ * in_->resultBytes(); }

  // Takes the whole repeats of a dense source, unless a result could land on one that has yet to be read.
  // Gives their number.
  u32 takeDenseRepeats() {
    const Reduce& in = *in_;
    const u32 repeats = in.mask.elements(in.repeats, lanes_) / lanes_;
    const u64 pitch = lanes_ * bytesOf(in.src.type);
    const bool trails = in.dst <= in.src.offset && resultPitch() <= pitch;
    const bool apart = in.dst >= in.src.offset + repeats * pitch ||
                       in.dst + repeats * resultPitch() + kRepeatBytes <= in.src.offset;
    if (!enablesAll(in.mask, lanes_) || !isDense(in.src, lanes_) || !(trails || apart)) return 0;
    const u8* elements = core_->viewUnwatched(inUb(in.src.offset), repeats * pitch, false);
    if (elements == nullptr) return 0;
    const LaneRun all{0, lanes_};
    for (u32 first = 0, count = kFoldedLanes / lanes_; first < repeats; first += count)
      take({{first, {&all, 1}, lanes_}, std::min(count, repeats - first), elements + first * pitch});
    return repeats;
  }

  // A disabled lane gets a value that changes no result.
  const u8* floatsOf(const Rows& rows) {
    const Repeat& repeat = rows.first;
    if (repeat.count == lanes_ && format_.type == Type::F32) return rows.elements;
    if (repeat.count == lanes_) {
      widen(format_.type, rows.elements, std::span(values_.data(), rows.count * lanes_));
    } else {
      std::array<float, kMaxLanes> packed;
      widen(format_.type, rows.elements, std::span(packed.data(), repeat.count));
      const float neutral = in_->op == ReduceOp::Sum ? 0 : in_->op == ReduceOp::Max ? -INFINITY : INFINITY;
      std::fill_n(values_.begin(), lanes_, neutral);
      repeat.forEachLane([&](u32 lane, u32 place) { values_[lane] = packed[place]; });
    }
    return bytesAt(values_.data());
  }

  void take(const Rows& rows) {
    const Reduce& in = *in_;
    const u8* floats = floatsOf(rows);
    std::array<float, kFoldedLanes / 2> folded;
    kernels().fold({in.op, format_, in.lanesPerGroup(), floats, rows.count * lanes_, folded.data()});
    const std::span<const float> values(folded.data(), rows.count * groups_);
    const auto laneOf = [&](u32 result) { return findLane(rows, floats, result, values[result]); };
    if (in.output == ReduceOutput::Accumulator) {
      for (u32 row = 0; row < rows.count; ++row) total_ += values[row * groups_];
      return;
    }
    if (in.op != ReduceOp::Sum && in.group == ReduceGroup::Repeat) {
      if (const std::optional<u32> row = beatBest(values))
        best_->index = (rows.first.index + *row) * lanes_ + laneOf(*row);
    }
    std::array<u8, kFoldedLanes / 2 * sizeof(u64)> results;
    if (in.op == ReduceOp::Sum || in.output == ReduceOutput::Value) {
      narrow(values, format_, results.data());
    } else {
      for (u32 i = 0; i < values.size(); ++i)
        storeElement(&results[i * in.resultBytes()], withIndex(values[i], laneOf(i)));
    }
    store(rows, results.data());
  }

  // The first enabled lane, within its repeat, that holds a group's extreme.
  u64 findLane(const Rows& rows, const u8* floats, u32 result, float extreme) const {
    const u32 first = result % groups_ * in_->lanesPerGroup();
    const u8* row = floats + result / groups_ * lanes_ * sizeof(float);
    for (const LaneRun& run : rows.first.runs) {
      for (u32 lane = std::max(first, run.first); lane < run.end; ++lane) {
        if (loadElement<u32>(row + lane * sizeof(float)) == std::bit_cast<u32>(extreme)) return lane;
      }
    }
    return 0;
  }

  // The first of equal values wins, and a NaN beats any number. Gives the winner, if it is among these.
  std::optional<u32> beatBest(std::span<const float> values) {
    std::optional<u32> winner;
    for (u32 i = 0; i < values.size(); ++i) {
      const auto holds = [&](float best) {
        return (in_->op == ReduceOp::Max ? best >= values[i] : best <= values[i]) || std::isnan(best);
      };
      if (best_ && holds(best_->value)) continue;
      best_ = Extreme{values[i], 0};
      winner = i;
    }
    return winner;
  }

  u64 withIndex(float extreme, u64 index) const {
    const u64 value = narrowScalar(extreme, format_);
    switch (in_->output) {
      case ReduceOutput::ValueIndex: return value | index << bitsOf(format_.type);
      case ReduceOutput::IndexValue: return index | value << bitsOf(format_.type);
      default: return index;
    }
  }

  // Writes the results of the groups that have an enabled lane.
  void store(const Rows& rows, const u8* results) const {
    const u64 group = in_->lanesPerGroup();
    const u64 size = in_->resultBytes();
    Address to = inUb(in_->dst + rows.first.index * resultPitch());
    if (rows.first.count == lanes_ && in_->dstStride == 1)
      return core_->write(to, results, rows.count * groups_ * size);
    for (u32 row = 0; row < rows.count; ++row, to = to + resultPitch(), results += groups_ * size) {
      for (const LaneRun& run : rows.first.runs) {
        const u64 first = run.first / group * size;
        core_->write(to + first, results + first, ceilDiv(run.end, group) * size - first);
      }
    }
  }

  Core* core_;
  const Reduce* in_;
  u32 lanes_;
  u32 groups_;  // in a repeat
  NumberFormat format_;
  float total_ = 0;
  std::optional<Extreme> best_;
  std::array<float, kFoldedLanes> values_;  // not cleared
};

}  // namespace

void execute(Core& core, const Reduce& in) { Reduction(core, in).run(); }

}  // namespace npusan::model
