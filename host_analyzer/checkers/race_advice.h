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

  // At each occurrence of a race. `finding` is null after the first.
  void advise(Finding* finding, const Actor& actor, Mode mode, const Series& earlier, CoreClocks& clocks);

  // Which event ids are free is known only when the launch is over.
  void finish();

 private:
  // Two instructions can race in either order inside a core, and between cores as well.
  struct Remedies {
    Finding* finding = nullptr;
    std::map<StackId, std::pair<Actor, Actor>> insideCore;  // in program order, by the second's stack
    std::string betweenCores;
  };

  std::string fixInsideCore(const Actor& first, const Actor& second) const;
  std::string fixBetweenCores(const Actor& actor, const Series& earlier, CoreClocks& clocks) const;
  std::string assumptionOf(const Finding& finding, const Actor& actor, const Series& earlier) const;

  const Scene* scene_;
  std::array<std::array<u8, kQueues>, kQueues> usedIds_{};
  std::unordered_map<u32, Epoch> lastDataBarrier_;
  bool sawVirtualFlag_ = false;
  std::map<std::pair<StackId, StackId>, Remedies> remedies_;
};

}  // namespace npusan
