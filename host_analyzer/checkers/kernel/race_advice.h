// The cure for each race, and the unsettled rule that it rests on.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {

class RaceAdvice {
 public:
  explicit RaceAdvice(const LaunchContext& context) : context_(&context) {}

  void noteFlag(Pipe from, Pipe to, u8 id) { usedIds_[queueOf(from)][queueOf(to)] |= 1U << id % kEventIds; }
  void noteDataBarrier(const Actor& actor) { lastDataBarrier_[actor.core] = actor.epoch; }
  void noteVirtualFlag() { sawVirtualFlag_ = true; }

  fault::Assumption assumptionOf(const Actor& actor, const Touch& touch, const Series& earlier) const;
  // At each occurrence of a race.
  void advise(Finding& finding, const Actor& actor, const Series& earlier, CoreClocks& clocks);
  // Which event ids are free is known only when the launch is over.
  void finish();

 private:
  // Two instructions can race in either order inside a core, and between cores as well.
  struct Remedies {
    std::map<StackId, std::pair<Actor, Actor>> insideCore;  // in program order, by the second's stack
    std::optional<fault::CureBetweenCores> betweenCores;
  };

  fault::CureInsideCore cureInsideCore(const Actor& first, const Actor& second) const;
  fault::CureBetweenCores cureBetweenCores(const Actor& actor, const Series& earlier,
                                           CoreClocks& clocks) const;

  const LaunchContext* context_;
  std::array<std::array<u8, kQueues>, kQueues> usedIds_{};
  std::unordered_map<u32, Epoch> lastDataBarrier_;
  bool sawVirtualFlag_ = false;
  std::map<Finding*, Remedies> remedies_;  // of the findings that have no fix yet
};

}  // namespace npusan
