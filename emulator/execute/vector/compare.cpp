// Comparison, selection and the CMPMASK register between them.
#include "emulator/execute/vector.h"
#include "emulator/execute/vector/lanes.h"
#include "emulator/numbers/numbers.h"

namespace npusan::model {
namespace {

using LaneBits = std::array<u8, kCmpMaskBytes>;

LaneBits cmpMaskOf(const Core& core) {
  const Registers& registers = core.state.registers;
  return std::bit_cast<LaneBits>(
      std::array{registers[Register::CmpMaskLow], registers[Register::CmpMaskHigh]});
}

void setCmpMask(Core& core, const LaneBits& value) {
  const auto [low, high] = std::bit_cast<std::array<u64, 2>>(value);
  core.state.registers[Register::CmpMaskLow] = low;
  core.state.registers[Register::CmpMaskHigh] = high;
}

template <class Number>
bool holds(Condition condition, Number a, Number b) {
  switch (condition) {
    case Condition::Equal: return a == b;
    case Condition::NotEqual: return a != b;
    case Condition::Less: return a < b;
    case Condition::LessOrEqual: return a <= b;
    case Condition::Greater: return a > b;
    case Condition::GreaterOrEqual: return a >= b;
  }
  return false;
}

template <class Number>
void compare(Core& core, const Compare& in) {
  const Type type = in.src0.type;
  const u32 bytesPerRepeat = lanesOf(type) / 8;
  LaneOperand src0(core, in.src0);
  LaneOperand src1(core, in.src1);
  std::array<Number, kMaxLanes> a;
  std::array<Number, kMaxLanes> b;
  b.fill(widenScalar<Number>(type, in.scalar));
  forEachRepeat(in.mask, in.repeats, lanesOf(type), [&](const Repeat& repeat) {
    widen(type, src0.load(repeat), std::span(a.data(), repeat.count));
    if (in.src1.present()) widen(type, src1.load(repeat), std::span(b.data(), repeat.count));
    LaneBits results{};
    repeat.forEachLane([&](u32 lane, u32 place) {
      results[lane / 8] |= (holds(in.condition, a[place], b[place]) ? 1U : 0U) << lane % 8;
    });
    if (in.toCmpMask) return setCmpMask(core, results);
    core.write(inUb(in.dst + repeat.index * bytesPerRepeat), results.data(), bytesPerRepeat);
  });
}

template <class Element>
void select(Core& core, const Select& in) {
  constexpr u32 kLanes = kRepeatBytes / sizeof(Element);
  const LaneBits cmpMask = cmpMaskOf(core);
  const u64 stream =
      in.mode == SelectMode::Address ? bits(core.state.registers[Register::CmpMaskLow], 31, 0) : in.selectors;
  const bool streams = in.mode == SelectMode::Address || in.mode == SelectMode::Scalar;
  const LaneOperand dst(core, in.dst);
  LaneOperand src0(core, in.src0);
  LaneOperand src1(core, in.src1);
  forEachRepeat(in.mask, in.repeats, kLanes, [&](const Repeat& repeat) {
    LaneBits selectors = cmpMask;
    for (const LaneRun& run : repeat.runs.first(streams ? repeat.runs.size() : 0)) {
      const u32 first = run.first / 8;
      core.read(inUb(stream + repeat.index * kLanes / 8 + first), &selectors[first],
                ceilDiv(run.end, 8) - first);
    }
    const u8* ones = src0.load(repeat);
    const u8* zeros = in.src1.present() ? src1.load(repeat) : cmpMask.data();
    const size_t zerosPitch = in.src1.present() ? sizeof(Element) : 0;
    std::array<u8, kRepeatBytes> results;
    repeat.forEachLane([&](u32 lane, u32 place) {
      const u8* chosen =
          bit(selectors[lane / 8], lane % 8) ? ones + place * sizeof(Element) : zeros + place * zerosPitch;
      std::memcpy(&results[place * sizeof(Element)], chosen, sizeof(Element));
    });
    dst.store(repeat, results.data());
  });
}

}  // namespace

void execute(Core& core, const Compare& in) {
  if (isFloating(in.src0.type)) return compare<float>(core, in);
  compare<i64>(core, in);
}

void execute(Core& core, const Select& in) {
  if (bytesOf(in.dst.type) == sizeof(u16)) return select<u16>(core, in);
  select<u32>(core, in);
}

void execute(Core& core, const MoveCmpMask& in) {
  if (in.toUb) return core.store(inUb(in.offset), cmpMaskOf(core));
  setCmpMask(core, core.load<LaneBits>(inUb(in.offset)));
}

}  // namespace npusan::model
