// Comparison, selection and the CMPMASK register between them.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

constexpr Address kCmpMask{Space::CMPMASK, 0};

// The register is no memory: it has no bounds or races, but it does hold values.
Footprint::Builder onlyValues(Footprint::Builder operand) {
  operand->role = Role::Values;
  return operand;
}

Layout resultBitsOf(const Compare& in) {
  return in.toCmpMask ? Layout::packed(kCmpMask, 1, 0)
                      : Layout::packed(inUb(in.dst), 1, lanesOf(in.src0.type) / 8);
}

bool streamsSelectors(const Select& in) {
  return in.mode == SelectMode::Scalar || in.mode == SelectMode::Address;
}

Layout selectorBitsOf(const Select& in) {
  return streamsSelectors(in) ? Layout::packed(inUb(in.selectors), 1, lanesOf(in.dst.type) / 8)
                              : Layout::packed(kCmpMask, 1, 0);
}

}  // namespace

void describe(const Compare& in, Footprint& footprint) {
  const Enabled enabled(in.mask, in.repeats, lanesOf(in.src0.type));
  const std::array sources = {Layout::of(in.src0), Layout::of(in.src1)};
  const u32 sourceCount = in.src1.present() ? 2 : 1;
  for (u32 i = 0; i < sourceCount; ++i) sources[i].read(footprint, enabled);
  for (Operand& source : footprint.operands) source.roundedUp = true;
  checkRepeatStride(footprint, enabled, sources[0]);
  if (in.toCmpMask) {
    if (!footprint.accesses.empty()) onlyValues(footprint.writes(kCmpMask)).add(0, kCmpMaskBytes);
    return;
  }
  const Layout dst = resultBitsOf(in);
  dst.write(footprint, enabled);
  for (u32 i = 0; i < sourceCount; ++i) checkOverlap(footprint, i, enabled, dst, sources[i]);
}

// State is kept by the byte, and eight lanes share one. It counts as undefined only if all its
// enabled lanes are, so that the last lanes before some padding stay usable.
void trace(const Compare& in, Flow& flow) {
  const Enabled enabled(in.mask, in.repeats, lanesOf(in.src0.type));
  const Layout dst = resultBitsOf(in);
  const Layout src0 = Layout::of(in.src0);
  const Layout src1 = in.src1.present() ? Layout::of(in.src1) : src0;
  const auto taintByte = [&](const Layout& src, i64 repeat, i64 lane) {
    if (in.toCmpMask && repeat + 1 != enabled.repeats()) return;
    const Range byte{lane / 8 * 8, lane / 8 * 8 + 8};
    bool wholly = true;
    enabled.forEachRunOf(repeat, [&](Range run) {
      for (i64 other = (run & byte).begin; wholly && other < (run & byte).end; ++other) {
        wholly = flow.undefined(src0.at(repeat, other), src0.laneBytes()) ||
                 flow.undefined(src1.at(repeat, other), src1.laneBytes());
      }
    });
    if (wholly) flow.mix(dst.at(repeat, lane), 1, src.at(repeat, lane), src.laneBytes());
  };
  for (const Layout& src : {src0, src1}) {
    i64 lastByte = -1;
    src.forEachUndefined(flow, enabled, [&](i64 repeat, i64 lane) {
      const i64 byte = (repeat * enabled.lanes() + lane) / 8;
      if (std::exchange(lastByte, byte) != byte) taintByte(src, repeat, lane);
    });
  }
}

void describe(const Select& in, Footprint& footprint) {
  footprint.require(in.mode != SelectMode::Reserved, "a mode from 0 to 2");
  const Enabled enabled(in.mask, in.repeats, lanesOf(in.dst.type));
  const Layout dst = Layout::of(in.dst);
  const std::array sources = {Layout::of(in.src0), Layout::of(in.src1)};
  const u32 sourceCount = in.src1.present() ? 2 : 1;
  for (u32 i = 0; i < sourceCount; ++i) sources[i].read(footprint, enabled);
  const Footprint::Builder selectors = selectorBitsOf(in).read(footprint, enabled);
  if (!streamsSelectors(in)) {
    onlyValues(selectors);
  } else if (!footprint.accesses.empty()) {
    const i64 used = in.mode == SelectMode::Scalar ? bytesOf(in.dst.type) : sizeof(u32);
    onlyValues(footprint.reads(kCmpMask)).add(0, used)->demand =
        in.mode == SelectMode::Scalar ? Demand::Carried : Demand::AllDefined;
  }
  dst.write(footprint, enabled);
  checkStrides(footprint, enabled, dst);
  for (u32 i = 0; i < sourceCount; ++i) checkOverlap(footprint, i, enabled, dst, sources[i]);
}

// Selecting is how kernels replace padding, so a lane that is not chosen does no harm. Selector bits
// that never left CMPMASK are not in the records, and then a lane is undefined only if both choices are.
void trace(const Select& in, Flow& flow) {
  const Enabled enabled(in.mask, in.repeats, lanesOf(in.dst.type));
  const Layout dst = Layout::of(in.dst);
  mixLanes(flow, enabled, dst, selectorBitsOf(in));
  const auto follow = [&](const VectorOperand& source, const VectorOperand& other, bool selector) {
    if (!source.present()) return;
    const Layout src = Layout::of(source);
    src.forEachUndefined(flow, enabled, [&](i64 repeat, i64 lane) {
      const auto element = static_cast<size_t>(repeat * enabled.lanes() + lane);
      const bool chosen =
          element / 32 < flow.data.size()
              ? bit(flow.data[element / 32], element % 32) == selector
              : other.present() && flow.undefined(Layout::of(other).at(repeat, lane), src.laneBytes());
      if (chosen) flow.copy(dst.at(repeat, lane), src.at(repeat, lane), src.laneBytes());
    });
  };
  follow(in.src0, in.src1, true);
  follow(in.src1, in.src0, false);
  if (in.mode != SelectMode::Scalar || !flow.undefined(kCmpMask, dst.laneBytes())) return;
  enabled.forEachRun([&](i64 repeat, Range run) {
    for (i64 lane = run.begin; lane < run.end; ++lane) {
      const auto element = static_cast<size_t>(repeat * enabled.lanes() + lane);
      if (element / 32 < flow.data.size() && !bit(flow.data[element / 32], element % 32))
        flow.copy(dst.at(repeat, lane), kCmpMask, dst.laneBytes());
    }
  });
}

void describe(const MoveCmpMask& in, Footprint& footprint) {
  if (in.toUb) {
    onlyValues(footprint.reads(kCmpMask)).add(0, kCmpMaskBytes);
    footprint.writes(inUb(in.offset), kCmpMaskBytes).add(0, kCmpMaskBytes);
  } else {
    footprint.reads(inUb(in.offset), kCmpMaskBytes).add(0, kCmpMaskBytes);
    onlyValues(footprint.writes(kCmpMask)).add(0, kCmpMaskBytes);
  }
}

void trace(const MoveCmpMask& in, Flow& flow) {
  if (in.toUb) return flow.copy(inUb(in.offset), kCmpMask, kCmpMaskBytes);
  flow.copy(kCmpMask, inUb(in.offset), kCmpMaskBytes);
}

}  // namespace npusan
