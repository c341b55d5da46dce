// Votes, shuffles and reductions. They take no member mask, and act on the lanes that have come together.
#include <cmath>
#include <optional>

#include "emulator/numbers/elements.h"
#include "emulator/threads/warp.h"

namespace npusan::model {
namespace {

// The warp is cut into groups of `width` lanes. A lane that would look outside its group keeps its value,
// except that xor may look into an earlier one.
u32 sourceLaneOf(u32 lane, const LaneStep& step) {
  const u32 width = std::has_single_bit(step.width) && step.width <= kWarpLanes ? step.width : kWarpLanes;
  const u32 first = lane & ~(width - 1);
  const u32 inGroup = lane - first;
  switch (static_cast<WarpOperation>(step.op)) {
    case WarpOperation::ShuffleUp: return step.operand <= inGroup ? lane - step.operand : lane;
    case WarpOperation::ShuffleDown: return step.operand < width - inGroup ? lane + step.operand : lane;
    case WarpOperation::ShuffleXor: return (lane ^ step.operand) < first + width ? lane ^ step.operand : lane;
    default: return first + (step.operand & (width - 1));
  }
}

template <class T>
T combineLanes(WarpOperation operation, T a, T b) {
  if (operation == WarpOperation::Sum)
    return static_cast<T>(static_cast<Wide<T>>(a) + static_cast<Wide<T>>(b));
  if (std::isnan(static_cast<float>(a))) return b;
  return (operation == WarpOperation::Maximum ? a < b : b < a) ? b : a;
}

// Neighbours are combined in a tree.
u64 reduceLanes(const Warp& warp, LaneSet lanes, const LaneStep& call) {
  return withElementType(static_cast<Type>(call.operand), [&]<class T>(T /*type*/) {
    std::array<std::optional<T>, kWarpLanes> values;
    forEachLane(lanes, [&](u32 lane) {
      std::memcpy(&values[lane].emplace(), &warp.lanes[lane].step.value.bits, sizeof(T));
    });
    for (u32 distance = 1; distance < kWarpLanes; distance *= 2) {
      for (u32 lane = 0; lane < kWarpLanes; lane += 2 * distance) {
        std::optional<T>& left = values[lane];
        if (const std::optional<T>& right = values[lane + distance])
          left = left ? combineLanes(static_cast<WarpOperation>(call.op), *left, *right) : right;
      }
    }
    u64 bits = 0;
    const T result = values.front().value_or(T{});
    std::memcpy(&bits, &result, sizeof result);
    return bits;
  });
}

void shuffleLanes(Warp& warp, LaneSet lanes) {
  std::array<LaneValue, kWarpLanes> given;
  given.fill({0, LaneValue::kFromInactiveLane});
  forEachLane(lanes, [&](u32 lane) { given[lane] = warp.lanes[lane].step.value; });
  forEachLane(lanes, [&](u32 lane) {
    LaneStep& step = warp.lanes[lane].step;
    step.value = given[sourceLaneOf(lane, step)];
  });
}

}  // namespace

void runWarpCall(Warp& warp, LaneSet lanes) {
  const LaneStep& call = warp.lanes[std::countr_zero(lanes)].step;
  const auto operation = static_cast<WarpOperation>(call.op);
  if (WarpOperation::Shuffle <= operation && operation <= WarpOperation::ShuffleXor)
    return shuffleLanes(warp, lanes);
  LaneValue result{};
  forEachLane(lanes, [&](u32 lane) {
    const LaneValue& own = warp.lanes[lane].step.value;
    result = {result.bits | (own.bits & 1U) << lane, std::max(result.unset, own.unset)};
  });
  if (operation != WarpOperation::Ballot) result.bits = reduceLanes(warp, lanes, call);
  forEachLane(lanes, [&](u32 lane) { warp.lanes[lane].step.value = result; });
}

}  // namespace npusan::model
