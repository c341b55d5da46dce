// A race is two accesses to one byte, at least one of them a write, of which neither is known to
// be complete when the other starts. The rules are in docs/ordering.md.
#pragma once

#include <bitset>

#include "host_analyzer/checkers/caches.h"
#include "host_analyzer/checkers/race_advice.h"

namespace npusan {

// What the race checker keeps for one core.
struct CoreRaceState {
  // The unit flag's full/empty bits, one for each fractal of L0C.
  static constexpr i64 kUnitBytes = 1024;
  std::bitset<256> fullUnits;
};

class RaceChecker {
 public:
  explicit RaceChecker(const Scene& scene) : scene_(&scene), advice_(scene), caches_(scene) {}
  RaceChecker(const RaceChecker&) = delete;
  RaceChecker& operator=(const RaceChecker&) = delete;
  // The end of a launch orders everything in it before whatever follows.
  ~RaceChecker();

  // One access of an instruction.
  struct Current {
    const Actor& actor;
    const Touch& touch;
    Footprint::CubeOrder cube;
    CoreClocks& clocks;
    const CoreRaceState& state;
    bool inPlace = false;  // it is a read, and the instruction may write the same bytes
  };

  // May add to `clocks`: auto-sync and polling both order things that the program does not spell out.
  void check(const MemoryEvent& event, CoreClocks& clocks, CoreRaceState& state);
  [[gnu::always_inline]] void check(const Current& now) {
    const Operand& operand = *now.touch.operand;
    if (operand.role == Role::Values || operand.start.space == Space::Stack) return;
    History* history = now.touch.buffer->history.get();
    if (history == nullptr || now.actor.traits.polls || (operand.cached && caches_.anyStaleLines()) ||
        !history->addIfClear(now.actor, Manner(operand, now.cube), now.touch.region))
      checkAgainstHistory(now);
  }

  // A library has said that its cores pass messages at this address, and its marks order them.
  void noteMailbox(i64 address) { caches_.noteMailbox(address); }

  // The GM buffers that have a history of this launch. The caller must take or reset each history.
  std::vector<Buffer*> takeTouchedAllocations() { return std::exchange(touchedAllocations_, {}); }

  RaceAdvice& advice() { return advice_; }
  CacheChecker& caches() { return caches_; }

 private:
  void beginHistory(Buffer& buffer);
  void checkAgainstHistory(const Current& now);
  static void publish(const Current& now, History& history);
  void observe(const Current& now, History& history);
  void compare(const Current& now, const Series& earlier);
  bool orderedByHardware(const Current& now, const Series& earlier, Range bytes) const;
  bool orderedByAutoSync(const Actor& actor, const Actor& earlier) const;
  void report(const Current& now, const Series& earlier, Range bytes);

  const Scene* scene_;
  RaceAdvice advice_;
  CacheChecker caches_;
  std::vector<Buffer*> touchedAllocations_;
};

}  // namespace npusan
