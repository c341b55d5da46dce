// The fix for each race, and the unsettled rules that it rests on.
#pragma once

#include "host_analyzer/checkers/scene.h"

namespace npusan {

class RaceAdvice {
 public:
  explicit RaceAdvice(const Scene& scene) : scene_(&scene) {}

  void noteFlag(Pipe from, Pipe to, u8 id) { usedIds_[queueOf(from)][queueOf(to)] |= 1U << id; }
  void noteDataBarrier(const Actor& actor) { lastDataBarrier_[actor.core] = actor.epoch; }
  void noteVirtualFlag() { sawVirtualFlag_ = true; }

  void advise(Finding& finding, const Actor& actor, Mode mode, const Series& earlier, CoreClocks& clocks);

  // Which event ids are free is known only when the launch is over.
  void finish();

 private:
  struct MissingEdge {
    Finding* finding;
    Actor first;  // in program order
    Actor second;
  };

  std::string fixInsideCore(const Actor& first, const Actor& second) const;
  std::string fixBetweenCores(const Actor& actor, const Series& earlier, CoreClocks& clocks) const;
  std::string assumptionOf(const Finding& finding, const Actor& actor, const Series& earlier) const;

  const Scene* scene_;
  std::array<std::array<u8, kQueues>, kQueues> usedIds_{};
  std::unordered_map<u32, Epoch> lastDataBarrier_;
  bool sawVirtualFlag_ = false;
  std::vector<MissingEdge> missing_;
};

}  // namespace npusan
