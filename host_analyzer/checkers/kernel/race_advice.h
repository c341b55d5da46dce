// The cure for each race, and the unsettled rule that it rests on.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"
#include "host_analyzer/checkers/mutex_sections.h"
#include "host_analyzer/checkers/race_roots.h"
#include "host_analyzer/findings/diagnostics/races.h"

namespace npusan {

class RaceAdvice {
 public:
  explicit RaceAdvice(const LaunchContext& context) : context_(&context), mutexes_(context) {}

  void noteFlag(Pipe from, Pipe to, u8 id) { usedIds_[queueOf(from)][queueOf(to)] |= 1U << id % kEventIds; }
  void noteLock(const Actor& actor, const BufferLock& lock) { mutexes_.note(actor, lock); }
  void noteDataBarrier(const Actor& actor) { lastDataBarrier_[actor.core] = actor.epoch; }
  void noteFunction(const Actor& actor, const VectorFunction& function);
  void noteVirtualFlag() { sawVirtualFlag_ = true; }

  fault::Assumption assumptionOf(const Actor& actor, const Touch& touch, const Series& earlier) const;
  // At each occurrence of a race.
  void advise(Finding& finding, const Actor& actor, const Series& earlier, Range bytes, CoreClocks& clocks);
  // Which event ids are free is known only when the launch is over.
  void finish();

 private:
  // In program order.
  struct Pair {
    Actor first;
    Actor second;
    std::optional<fault::MutexCure> sharedMutex;
  };
  // Two instructions can race in either order inside a core, and between cores as well.
  struct Remedies {
    std::map<StackId, Pair> insideCore;  // by the second's stack
    std::optional<fault::CureBetweenCores> betweenCores;
  };

  bool isInLibraryTerms(const Actor& first, const Actor& second) const;
  fault::CureInsideCore cureInsideCore(const Pair& pair) const;
  fault::CureBetweenCores cureBetweenCores(const Actor& actor, const Series& earlier,
                                           CoreClocks& clocks) const;

  const LaunchContext* context_;
  MutexSections mutexes_;
  RaceRoots roots_;
  std::array<std::array<u8, kQueues>, kQueues> usedIds_{};
  std::unordered_map<u32, Epoch> lastDataBarrier_;
  std::unordered_map<u32, StackId> openFunctions_;  // by core
  bool sawVirtualFlag_ = false;
  std::map<Finding*, Remedies> remedies_;  // of the findings that have no fix yet
};

}  // namespace npusan
