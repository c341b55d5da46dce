// Arithmetic and conversions.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

Enabled enabledBy(const Elementwise& in) {
  if (in.countsPerRepeat()) return Enabled::rows(i64{in.mask.count()} * in.repeats, in.mask.count());
  return {in.mask, in.repeats, in.lanes()};
}

// The hardware lets these keep a running total in their second source.
bool keepsRunningTotal(const Elementwise& in) {
  using enum ElementOp;
  constexpr std::array kOps = {Add, Sub, Mul, Max, Min, AddRelu, SubRelu};
  const Type type = in.dst.type;
  return std::ranges::count(kOps, in.op) != 0 && type == in.src1.type && type != Type::S16 &&
         (in.src1.repeatStride == 0 || in.dst.repeatStride == 0);
}

// Each byte of the result depends only on the same byte of the sources.
bool worksOnBytes(ElementOp op) {
  return op == ElementOp::Copy || op == ElementOp::Not || op == ElementOp::And || op == ElementOp::Or;
}

// Two ways to clear integers. They do not clear floats, as undefined bytes may be a NaN.
bool givesZero(const Elementwise& in) {
  if (in.src0.type != Type::S16 && in.src0.type != Type::S32) return false;
  if (!in.src1.present()) return in.op == ElementOp::Mul && bits(in.scalar, bitsOf(in.src0.type) - 1, 0) == 0;
  return in.op == ElementOp::Sub && in.src0.offset == in.src1.offset &&
         in.src0.blockStride == in.src1.blockStride && in.src0.repeatStride == in.src1.repeatStride;
}

Layout halfBlocksOf(const Requantise& in) {
  Layout dst = Layout::of(in.dst);
  dst.laneBits = 8;
  dst.usedBytes = Requantise::kLanesPerBlock;
  dst.skippedBytes = in.highHalf ? dst.usedBytes : 0;
  return dst;
}

}  // namespace

void describe(const Elementwise& in, Footprint& footprint) {
  const Enabled enabled = enabledBy(in);
  const Layout dst = Layout::of(in.dst);
  const std::array sources = {Layout::of(in.src0), Layout::of(in.src1)};
  const u32 sourceCount = !in.src0.present() ? 0 : in.src1.present() ? 2 : 1;
  for (u32 i = 0; i < sourceCount; ++i) sources[i].read(footprint, enabled);
  if (in.readsDst()) dst.read(footprint, enabled);
  dst.write(footprint, enabled);
  if (in.op == ElementOp::Dequantise || in.op == ElementOp::AddDequantiseRelu)
    footprint.sampled.scale = Register::DeqScale;

  checkStrides(footprint, enabled, dst);
  checkRepeatStride(footprint, enabled, sources[0]);
  if (in.dst.type == Type::S4 || in.src0.type == Type::S4) {
    enabled.forEachPatch([&](const Patch& patch) {
      footprint.require(patch.lanes.begin % 2 == 0 && patch.lanes.end % 2 == 0,
                        "both 4-bit lanes of a byte enabled together");
    });
  }
  for (u32 i = 0; i < sourceCount; ++i) {
    if (i == 0 || !keepsRunningTotal(in)) checkOverlap(footprint, i, enabled, dst, sources[i]);
  }
}

void trace(const Elementwise& in, Flow& flow) {
  if (givesZero(in)) return;
  const Enabled enabled = enabledBy(in);
  const Layout dst = Layout::of(in.dst);
  if (in.readsDst()) mixLanes(flow, enabled, dst, dst);
  for (const VectorOperand& source : {in.src0, in.src1}) {
    if (!source.present()) continue;
    const Layout src = Layout::of(source);
    (worksOnBytes(in.op) ? copyLanes : mixLanes)(flow, enabled, dst, src);
  }
}

void describe(const Requantise& in, Footprint& footprint) {
  const Enabled enabled(in.mask, in.repeats, kMaxLanes);
  const Layout dst = halfBlocksOf(in);
  const Layout src = Layout::of(in.src);
  src.read(footprint, enabled);
  if (in.usesTable && !footprint.accesses.empty())
    footprint.reads(inUb(in.table())).add(0, Requantise::kTableBytes);
  dst.write(footprint, enabled);
  footprint.sampled.scale = Register::DeqScale;
  checkStrides(footprint, enabled, dst);
  checkRepeatStride(footprint, enabled, src);
  checkOverlap(footprint, 0, enabled, dst, src);
}

void trace(const Requantise& in, Flow& flow) {
  const Enabled enabled(in.mask, in.repeats, kMaxLanes);
  const Layout dst = halfBlocksOf(in);
  mixLanes(flow, enabled, dst, Layout::of(in.src));
  // Every block of every repeat uses the same table.
  if (in.usesTable) mixLanes(flow, enabled, dst, {inUb(in.table()), 64, 0, 0, Requantise::kTableBytes});
}

}  // namespace npusan
