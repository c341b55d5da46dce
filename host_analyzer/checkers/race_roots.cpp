#include "host_analyzer/checkers/race_roots.h"

#include <utility>

namespace npusan {
namespace {

// What is forgotten past these only leaves findings apart.
constexpr size_t kRootsKept = 16;
constexpr size_t kRacingCoresKept = 256;

}  // namespace

// The cure stands just before the second access. It covers all that the first one's queue has been given or
// has waited for, and holds back all that follows the second. A wait of the scalar unit holds back issue.
bool RaceRoots::Occurrence::cureOrders(const Occurrence& other) const {
  const bool covers = other.first.queue == first.queue || behindFirst[other.first.queue] >= other.first.epoch;
  const bool holdsBack = other.second.queue == second.queue || second.queue == queueOf(Pipe::S) ||
                         other.behindSecond[second.queue] >= second.epoch;
  return other.first.epoch < second.epoch && second.epoch <= other.second.epoch && covers && holdsBack;
}

void RaceRoots::noteInsideCore(const FindingKey& key, const MissingSync& missing, Moment first, Moment second,
                               Epoch now, CoreClocks& clocks) {
  if (cores_.size() == kRacingCoresKept && !cores_.contains(first.core))
    settle(cores_.extract(cores_.begin()).mapped());
  Core& core = cores_[first.core];
  if (std::exchange(core.now, now) != now) settle(core);
  core.unsettled.push_back(
      {key, missing, first, second, clocks.known(first.queue).own, clocks.known(second.queue).own});
}

// Of the accesses that one instruction races with, the last has the cure that covers most.
void RaceRoots::settle(Core& core) {
  std::ranges::sort(core.unsettled, [](const Occurrence& one, const Occurrence& other) {
    return std::pair(one.second.epoch, other.first.epoch) < std::pair(other.second.epoch, one.first.epoch);
  });
  for (const Occurrence& race : core.unsettled) {
    RaceCauses& causes = causes_[race.key];
    const auto root =
        std::ranges::find_if(core.roots, [&race](const Occurrence& each) { return each.cureOrders(race); });
    // A cure runs at every turn of its loop, even where that of the turn before would have done.
    if (root != core.roots.end() &&
        (root->second.epoch == race.second.epoch || !causes.own.contains(race.missing))) {
      causes.inherited.insert(root->missing);
      continue;
    }
    causes.own.insert(race.missing);
    if (core.roots.size() == kRootsKept) core.roots.pop_back();
    core.roots.insert(core.roots.begin(), race);
  }
  core.unsettled.clear();
}

void RaceRoots::finish(Verdict& verdict) {
  for (auto& [number, core] : cores_) settle(core);
  for (const auto& [key, causes] : std::exchange(causes_, {})) {
    if (const auto known = verdict.keys().find(key); known != verdict.keys().end())
      verdict.findings[known->second].causes.add(causes);
  }
}

}  // namespace npusan
