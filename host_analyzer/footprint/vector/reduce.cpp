// Reductions.
#include "host_analyzer/footprint/vector.h"
#include "host_analyzer/footprint/vector/overlap.h"

namespace npusan {
namespace {

using namespace lanes;

i64 bytesPerRepeat(const Reduce& in) {
  return i64{in.resultBytes()} * lanesOf(in.src.type) / in.lanesPerGroup();
}

// Its lanes are the results.
Layout resultsOf(const Reduce& in) {
  return Layout::packed(inUb(in.dst), i64{in.resultBytes()} * 8, in.dstStride * bytesPerRepeat(in));
}

Range groupsOf(const Reduce& in, Range lanes) {
  return {lanes.begin / in.lanesPerGroup(), divideUp(lanes.end, in.lanesPerGroup())};
}

}  // namespace

void describe(const Reduce& in, Footprint& footprint) {
  const Enabled enabled(in.mask, in.repeats, lanesOf(in.src.type));
  const Layout src = Layout::of(in.src);
  const Footprint::Builder source = src.read(footprint, enabled);
  if (in.output == ReduceOutput::Accumulator) {
    // Only the scalar unit can use the result.
    source->demand = Demand::AllDefined;
    return;
  }
  const Layout dst = resultsOf(in);
  const Footprint::Builder results =
      footprint.writes(dst.start, std::min<i64>(bytesPerRepeat(in), kBlockBytes));
  Patch last{};
  enabled.forEachPatch([&](const Patch& patch) {
    Patch groups{groupsOf(in, patch.lanes), patch.repeats};
    if (groups.repeats == last.repeats) groups.lanes.begin = std::max(groups.lanes.begin, last.lanes.end);
    dst.addTo(results, groups);
    last = groups;
  });

  if (!comesNearDst(footprint, 0)) return;
  const auto written = [&](i64 repeat, std::vector<Range>& bytes) {
    enabled.forEachRunOf(repeat, [&](Range run) {
      const Range groups = groupsOf(in, run);
      bytes.push_back(
          Region(static_cast<i64>(dst.at(repeat, groups.begin).offset), dst.bytesOf(groups).size()).span());
    });
  };
  checkOverlap(footprint, enabled.repeats(), written, bytesOfRepeat(enabled, src));
}

void trace(const Reduce& in, Flow& flow) {
  const Layout src = Layout::of(in.src);
  const Layout dst = resultsOf(in);
  src.forEachUndefined(flow, {in.mask, in.repeats, lanesOf(in.src.type)}, [&](i64 repeat, i64 lane) {
    flow.mix(dst.at(repeat, lane / in.lanesPerGroup()), dst.laneBytes(), src.at(repeat, lane),
             src.laneBytes());
  });
}

}  // namespace npusan
