#include "host_analyzer/footprint/threads.h"

namespace npusan {
namespace {

// Of the widest short vector.
constexpr i64 kWidestThreadAccess = 32;

i64 withinReach(u64 value) { return std::clamp(static_cast<i64>(value), -Region::kFar, Region::kFar); }

template <class Record>
void copyHead(const Record& record, LaneAccesses& access) {
  access.op = record.op;
  access.warp = record.warp % kMostWarps;
  access.lanes = record.lanes;
  access.space = record.address.space;
  access.size = std::clamp<u64>(record.size, 1, u64{1} << 32U);
}

void describeLanes(const LaneAccesses& access, Footprint& footprint) {
  Range run{};
  access.forEachLane([&](u32 lane) {
    if (run.empty()) footprint.operands.push_back(access.operandOf(lane));
    const Range bytes = access.bytesOf(lane);
    if (!run.empty() && run.contains(bytes)) return;
    const bool continues = !run.empty() && bytes.begin == run.end;
    if (continues) footprint.accesses.pop_back();
    run = {continues ? run.begin : bytes.begin, bytes.end};
    Footprint::Builder(footprint).add(Region(run.begin, run.size()));
  });
}

}  // namespace

// NOLINTBEGIN(*-member-init): only the addresses of active lanes are read
LaneAccesses::LaneAccesses(const WarpAccess& access) {
  copyHead(access, *this);
  i64 next = withinReach(access.address.offset);
  forEachLane([&](u32 lane) { addresses[lane] = std::exchange(next, next + access.stride); });
}

LaneAccesses::LaneAccesses(const WarpScatter& access) {
  copyHead(access, *this);
  forEachLane([&](u32 lane) { addresses[lane] = withinReach(access.address.offset) + access.offsets[lane]; });
}
// NOLINTEND(*-member-init)

Operand LaneAccesses::operandOf(u32 lane) const {
  const bool bytes = op == ThreadOp::LoadBytes || op == ThreadOp::StoreBytes;
  return {.start = {space, static_cast<u64>(addresses[lane])},
          .mode = mode(),
          .alignment = bytes ? 1 : std::bit_floor(static_cast<u32>(std::min(size, kWidestThreadAccess))),
          .demand = bytes ? Demand::SomeDefined : Demand::AllDefined};
}

void describe(const WarpAccess& access, Footprint& footprint) {
  describeLanes(LaneAccesses(access), footprint);
}
void describe(const WarpScatter& access, Footprint& footprint) {
  describeLanes(LaneAccesses(access), footprint);
}

}  // namespace npusan
