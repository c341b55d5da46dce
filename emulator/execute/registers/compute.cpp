// Runs an instruction on registers, and has those that only deal in bytes and bits.
#include <algorithm>

#include "emulator/execute/registers.h"
#include "emulator/execute/registers/results.h"
#include "emulator/numbers/elements.h"

namespace npusan::model {
namespace {

constexpr u8 cellOf(bool set) { return set ? 0xFF : 0; }

void combineBytes(const RegisterCompute& in, RegisterBytes& result) {
  const auto each = [&](auto function) {
    const u8* b = (in.b != nullptr ? in.b : in.a)->bytes;
    for (u32 i = 0; i < kCells; ++i) result[i] = function(in.a->bytes[i], b[i]);
  };
  switch (in.op) {
    case RegisterOp::And: return each(std::bit_and());
    case RegisterOp::Or: return each(std::bit_or());
    case RegisterOp::Xor: return each(std::bit_xor());
    default: return each([](u8 a, u8 /*b*/) { return ~a; });
  }
}

void moveBytes(const RegisterCompute& in, Results& results) {
  if (in.a == nullptr) {
    const u32 size = bytesOf(in.how.to());
    for (u32 i = 0; i < kCells; ++i) results.first[i] = in.scalar >> 8 * (i & (size - 1));
    return;
  }
  forEachFlow(in, [&](const CellFlow& flow) {
    if (flow.steers) return;
    RegisterBytes& result = flow.toSecond ? results.second : results.first;
    flow.map.forEachRun(Cells::all(), flow.list, [&](const CellMap::Run& run) {
      for (u32 i = 0; i < run.count; ++i)
        result[run.cell + i] = flow.from->bytes[(run.place + (run.mixes ? 0 : i)) % kCells];
    });
  });
}

// The bins are those of the lower or the upper 128 values.
void countValues(const RegisterCompute& in, RegisterBytes& result) {
  constexpr u32 kBins = kCells / sizeof(u16);
  std::array<u16, 2 * kBins> counts{};
  for (u32 i = 0; i < kCells; ++i) counts[in.a->bytes[i]] += in.mask->bytes[i] != 0 ? 1 : 0;
  for (u32 i = 1; i < counts.size() && in.op == RegisterOp::CumulativeHistogram; ++i)
    counts[i] += counts[i - 1];
  for (u32 bin = 0; bin < kBins; ++bin) {
    storeElement<u16>(&result[2 * bin],
                      loadElement<u16>(in.c->bytes + 2 * bin) + counts[in.how.choice() % 2 * kBins + bin]);
  }
}

// Falling numbers end at the scalar.
template <class Number>
void numberLanes(const RegisterCompute& in, RegisterBytes& result) {
  const u32 lanes = kCells / bytesOf(in.how.to());
  std::array<Number, kCells> numbers{};
  const auto start = widenScalar<Number>(in.how.to(), in.scalar);
  for (u32 i = 0; i < lanes; ++i) numbers[i] = start + (in.how.choice() == 0 ? i : lanes - 1 - i);
  narrow(std::span(numbers.data(), lanes), {in.how.to()}, result.data());
}

void computeIntegerLanes(const RegisterCompute& in, RegisterBytes& result) {
  const u32 size = bytesOf(in.how.to());
  std::array<i64, kCells> storage{};
  const std::span lanes(storage.data(), kCells / size);
  if (in.op == RegisterOp::Unpack) {
    widen(in.how.from(), in.a->bytes + in.how.choice() % 2 * kCells / 2, lanes);
  } else {
    for (u32 i = 1; i < lanes.size(); ++i)
      lanes[i] = lanes[i - 1] + (in.mask->bytes[(i - 1) * size] != 0 ? 1 : 0);
  }
  narrow(lanes, {in.how.to()}, result.data());
}

void computeMask(const Core& core, const RegisterCompute& in, RegisterBytes& result) {
  const u32 lane = bytesOf(in.how.to());
  const u32 step = bytesOf(in.how.from());
  const auto eachLane = [&](auto enabled) {
    for (u32 i = 0; i < kCells / lane; ++i) std::fill_n(&result[i * lane], lane, cellOf(enabled(i)));
  };
  const Registers& registers = core.state.registers;
  switch (in.op) {
    case RegisterOp::FirstLanes:
      for (u32 i = 0; i < std::min<u64>(in.scalar, kCells / lane); i += in.how.choice())
        result[i * lane] = cellOf(true);
      return;
    case RegisterOp::OldMask:
      return eachLane(
          [&](u32 i) { return bit(registers[i < 64 ? Register::MaskLow : Register::MaskHigh], i % 64); });
    case RegisterOp::MaskFromBits:
      return eachLane(
          [&](u32 i) { return bit(in.a->bytes[(in.scalar + i * step / 8) % kCells], i * step % 8); });
    default:
      for (u32 i = 0; i < kCells / step; ++i) result[i / 8] |= (in.a->bytes[i * step] & 1U) << i % 8;
  }
}

void computeResults(const Core& core, const RegisterCompute& in, Results& results) {
  using enum RegisterOp;
  const u64 control = core.state.registers[Register::Ctrl];
  if (in.op >= Convert && in.op <= MulConvert) return convertLanes(in, control, results.first);
  if (isLanewise(in.op)) return computeLanes(in, control, results);
  if (in.op <= Not) return combineBytes(in, results.first);
  if (onlyMoves(in.op)) return moveBytes(in, results);
  if (isReduction(in.op)) return reduceLanes(in, control, results.first);
  if (in.op <= CumulativeHistogram) return countValues(in, results.first);
  if (in.op <= Unpack) return computeIntegerLanes(in, results.first);
  if (in.op != Index) return computeMask(core, in, results.first);
  isFloating(in.how.to()) ? numberLanes<float>(in, results.first) : numberLanes<i64>(in, results.first);
}

// The mask of the others chooses among their sources.
Cells writtenCells(const RegisterCompute& in) {
  if (isLanewise(in.op)) return LaneLayout(in).written(in.mask);
  const bool masksResult = in.op <= RegisterOp::Copy || in.op == RegisterOp::Duplicate;
  return enabledLanes(masksResult ? in.mask : nullptr, bytesOf(in.how.to()));
}

void deliver(const RegisterBytes& result, Cells written, bool merges, VectorRegister& dst) {
  if (!merges) std::ranges::fill(dst.bytes, 0);
  written.forEachStretch(
      [&](u32 begin, u32 end) { std::copy(&result[begin], result.data() + end, dst.bytes + begin); });
}

}  // namespace

u64 compute(Core& core, const RegisterCompute& in) {
  Results results{};
  computeResults(core, in, results);
  u64 packedBytes = 0;
  if (in.op == RegisterOp::Squeeze) {
    for (const u64 word : enabledLanes(in.mask, bytesOf(in.how.to())).words)
      packedBytes += std::popcount(word);
  }
  const Cells written = writtenCells(in);
  if (in.secondDst != nullptr) deliver(results.second, written, false, *in.secondDst);
  deliver(results.first, written, in.how.merges(), *in.dst);
  return packedBytes;
}

}  // namespace npusan::model
