// Broadcast, gather and compaction.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

// A destination whose lanes are `laneBytes` wide, whatever its type.
Layout withLanesOf(i64 laneBytes, const VectorOperand& operand) {
  Layout layout = Layout::of(operand);
  layout.laneBits = laneBytes * 8;
  return layout;
}

Enabled blocksOf(const Broadcast& in) { return {VectorMask::full(), in.repeats, kBlocksPerRepeat}; }

Layout elementsOf(const Broadcast& in) {
  const i64 size = bytesOf(in.dst.type);
  return Layout::packed(inUb(in.src), size * 8, size * kBlocksPerRepeat);
}

Layout offsetsOf(const Gather& in) { return Layout::packed(inUb(in.offsets), 32, i64{in.lanes()} * 4); }

// Only the last repeat can have fewer lanes than the first.
BytesOfRepeat gatheredBy(const Gather& in, const Enabled& enabled, std::span<const u32> offsets) {
  size_t perRepeat = 0;
  enabled.forEachRunOf(0, [&perRepeat](Range run) { perRepeat += run.size(); });
  return [&in, offsets, perRepeat](i64 repeat, std::vector<Range>& bytes) {
    for (size_t i = repeat * perRepeat; i < std::min((repeat + 1) * perRepeat, offsets.size()); ++i)
      bytes.push_back(Region(static_cast<u32>(in.base + offsets[i]), in.laneBytes()).span());
  };
}

Enabled enabledBy(const Compact& in) {
  // Beyond the bound only a single repeat is described whole, which shows how far it runs.
  return Enabled::rows(in.elements <= in.lanes ? static_cast<i64>(in.elements) : in.boundedElements(),
                       in.lanes);
}

Layout selectorsOf(const Compact& in) {
  return Layout::packed(inUb(in.selectors), 1, blocks(in.selectorStride));
}

bool keeps(const Compact& in, std::span<const u32> data, u32 element) {
  if (in.pattern != 0) return element % in.lanes % in.period() == in.phase();
  return element / 32 < data.size() && bit(data[element / 32], element % 32);
}

i64 survivorsOf(const Compact& in, std::span<const u32> data) {
  i64 survivors = 0;
  if (in.pattern == 0) {
    for (const u32 word : data) survivors += std::popcount(word);
  } else {
    enabledBy(in).forEachPatch([&](const Patch& patch) {
      survivors += patch.repeats.size() * divideUp(patch.lanes.end - in.phase(), in.period());
    });
  }
  return survivors;
}

// A long repeat is worked on 8 blocks at a time, and each such step counts as a repeat here.
void checkCompaction(const Compact& in, Footprint& footprint) {
  const Layout src = Layout::of(in.src);
  std::vector<Patch> steps;
  std::vector<i64> ends{static_cast<i64>(in.dst)};  // of the survivors, before each step
  for (u32 element = 0; element < in.boundedElements(); ++element) {
    const i64 lane = element % in.lanes;
    if (lane % lanesOf(in.src.type) == 0) {
      steps.push_back({{lane, lane}, {element / in.lanes, element / in.lanes + 1}});
      ends.push_back(ends.back());
    }
    ++steps.back().lanes.end;
    if (keeps(in, footprint.data, element)) ends.back() += src.laneBytes();
  }
  const auto written = [&ends](i64 step, std::vector<Range>& bytes) {
    bytes.push_back({ends[step], ends[step + 1]});
  };
  const auto read = [&](i64 step, std::vector<Range>& bytes) {
    const Range all = src.bytesOf(steps[step].lanes);
    for (i64 byte = all.begin; byte < all.end; byte += kBlockBytes) {
      const auto start = static_cast<i64>(src.start.offset + src.offsetOf(steps[step].repeats.begin, byte));
      bytes.push_back(Region(start, std::min<i64>(kBlockBytes, all.end - byte)).span());
    }
  };
  checkOverlap(footprint, std::ssize(steps), written, read);
}

}  // namespace

void describe(const Broadcast& in, Footprint& footprint) {
  const Layout dst = withLanesOf(kBlockBytes, in.dst);
  elementsOf(in).read(footprint, blocksOf(in));
  dst.write(footprint, blocksOf(in));
  checkStrides(footprint, blocksOf(in), dst);
  checkOverlap(footprint, 0, blocksOf(in), dst, elementsOf(in));
}

void trace(const Broadcast& in, Flow& flow) {
  mixLanes(flow, blocksOf(in), withLanesOf(kBlockBytes, in.dst), elementsOf(in));
}

void describe(const Gather& in, Footprint& footprint) {
  const Enabled enabled(in.mask, in.repeats, in.lanes());
  const Layout dst = withLanesOf(in.laneBytes(), in.dst);
  offsetsOf(in).read(footprint, enabled)->demand = Demand::AllDefined;
  std::vector<i64> addresses;
  addresses.reserve(footprint.data.size());
  for (const u32 offset : footprint.data) addresses.push_back(static_cast<u32>(in.base + offset));
  addScattered(footprint.reads(inUb(in.base), in.laneBytes()), std::move(addresses), 0, in.laneBytes(),
               {1, 0});
  dst.write(footprint, enabled);
  checkStrides(footprint, enabled, dst);
  checkOverlap(footprint, 0, enabled, dst, offsetsOf(in));
  if (comesNearDst(footprint, 1))
    checkOverlap(footprint, enabled.repeats(), bytesOfRepeat(enabled, dst),
                 gatheredBy(in, enabled, footprint.data));
}

void trace(const Gather& in, Flow& flow) {
  const Enabled enabled(in.mask, in.repeats, in.lanes());
  const Layout dst = withLanesOf(in.laneBytes(), in.dst);
  size_t next = 0;
  enabled.forEachRun([&](i64 repeat, Range run) {
    for (i64 lane = run.begin; lane < run.end && next < flow.data.size(); ++lane) {
      flow.copy(dst.at(repeat, lane), inUb(static_cast<u32>(in.base + flow.data[next++])), in.laneBytes());
    }
  });
}

// Survivors never overtake their source, so compacting in place is safe.
void describe(const Compact& in, Footprint& footprint) {
  footprint.require(in.pattern <= Compact::kKeepAll, "a pattern from 0 to 7");
  const Enabled enabled = enabledBy(in);
  Layout::of(in.src).read(footprint, enabled);
  // With no selector to go by, not even the number of survivors means anything.
  if (in.pattern == 0) selectorsOf(in).read(footprint, enabled)->demand = Demand::SomeDefined;
  footprint.writes(inUb(in.dst)).add(0, survivorsOf(in, footprint.data) * bytesOf(in.src.type));
  const bool startsInsideSource = in.dst > in.src.offset;
  if (startsInsideSource && comesNearDst(footprint, 0)) checkCompaction(in, footprint);
}

void trace(const Compact& in, Flow& flow) {
  const Layout src = Layout::of(in.src);
  Address next = inUb(in.dst);
  for (u32 element = 0; element < in.boundedElements(); ++element) {
    if (!keeps(in, flow.data, element)) continue;
    const i64 repeat = element / in.lanes;
    const i64 lane = element % in.lanes;
    flow.copy(next, src.at(repeat, lane), src.laneBytes());
    if (in.pattern == 0) flow.mix(next, src.laneBytes(), selectorsOf(in).at(repeat, lane), 1);
    next = next + src.laneBytes();
  }
}

}  // namespace npusan
