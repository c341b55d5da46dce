#include "emulator/threads/spin_watch.h"

#include <algorithm>
#include <string_view>
#include <utility>

namespace npusan::model {
namespace {

// States are compared only in the first of each so many rereads, as most loops that reread are no spins.
constexpr u32 kComparedRereads = 32;
constexpr u32 kRereadsPerTurn = 1024;
// A loop that counts its turns never repeats a state, and is taken to be waiting after this many.
constexpr u32 kRereadsOfWaitingWarp = 1U << 20U;
// Of a stack. Larger ones are not compared.
constexpr u64 kMostStateBytes = 4096;

u64 stateOfLanes(const Warp& warp, LaneSet lanes, u64 unique) {
  u64 hash = lanes;
  forEachLane(lanes, [&](u32 lane) {
    const auto* bottom = static_cast<const char*>(warp.lanes[lane].point.stack);
    const u64 size = reinterpret_cast<const char*>(warp.stacks.topOf(lane)) - bottom;
    hash = hash * 31 + (size <= kMostStateBytes ? std::hash<std::string_view>()({bottom, size}) : unique);
  });
  return hash;
}

}  // namespace

void SpinWatch::noteRead(const Warp& warp, LaneSet lanes, u64 place, u64 version) {
  if (std::exchange(version_, version) != version) placesSeen_ = 0;
  const auto seen = std::span(places_).first(std::min(placesSeen_, kPlaces));
  if (std::ranges::find(seen, place) == seen.end()) {
    places_[placesSeen_++ % kPlaces] = place;
    rereads_ = 0;
    return;
  }
  const u32 inTurn = ++rereads_ % kRereadsPerTurn;
  if (inTurn == 1) polled_.clear();
  forEachLane(inTurn <= kComparedRereads ? lanes : 0, [&](u32 lane) {
    const LaneStep& step = warp.lanes[lane].step;
    if (step.space != Space::Stack && (polled_.empty() || polled_.back().first.offset != step.address))
      polled_.push_back({{step.space, step.address}, step.size});
  });
}

SpinWatch::Verdict SpinWatch::judge(const Warp& warp, LaneSet lanes, Core& core) {
  if (rereads_ == 0 || version_ != core.version()) return Verdict::GoesOn;
  const u32 inTurn = rereads_ % kRereadsPerTurn;
  if (rereads_ < kRereadsOfWaitingWarp) {
    if (inTurn == 0) return Verdict::GivesWay;
    if (inTurn > kComparedRereads) return Verdict::GoesOn;
    // Brent's search for a cycle.
    const u64 state = stateOfLanes(warp, lanes, rereads_);
    if (inTurn == 1 || state != earlierState_) {
      if (std::has_single_bit(inTurn)) earlierState_ = state;
      return Verdict::GoesOn;
    }
  }
  contents_ = contents(core);
  quietAt_ = version_;
  return Verdict::Spins;
}

bool SpinWatch::hasNews(Core& core) const {
  if (quietAt_ != core.version() && contents(core) == contents_) quietAt_ = core.version();
  return quietAt_ != core.version();
}

u64 SpinWatch::contents(Core& core) const {
  u64 hash = 0;
  for (const auto& [address, size] : polled_) {
    if (const Window window = core.windowNear(address);
        window.bytes != nullptr && window.holds(address.offset, size))
      hash = hash * 31 +
             std::hash<std::string_view>()({reinterpret_cast<const char*>(window.at(address.offset)), size});
  }
  return hash;
}

}  // namespace npusan::model
