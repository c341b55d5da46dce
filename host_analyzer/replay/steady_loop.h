// A loop whose turns are the same records, but for addresses in GM that advance evenly. What its second turn
// does on the chip, every later one does again. So replay may take its first and last turns, and have the
// checkers judge the GM accesses of all those between at once.
#pragma once

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class SteadyLoop {
 public:
  static constexpr u32 kFirstTurns = 2;

  // One that begins at the first of these records and is long enough to be worth it, or null.
  static std::unique_ptr<SteadyLoop> find(std::string_view records);
  SteadyLoop(size_t turnBytes, u32 turnRecords, u32 turns)
      : turnBytes_(turnBytes), turnRecords_(turnRecords), turns_(turns) {}

  size_t turnBytes() const { return turnBytes_; }
  u32 turnRecords() const { return turnRecords_; }

  // With all that the first turns do.
  void note(const Actor& actor) { queues_ |= 1U << actor.queue(); }
  void note(MemoryEvent event);

  // After them. What a queue knows may have come through each of the others, up to two turns late each time,
  // so the clocks need this many turns to catch up.
  u32 lastTurns() const { return 2 * std::popcount(queues_) + 1; }
  u32 skippedTurns() const { return turns_ - kFirstTurns - lastTurns(); }
  // Nothing if the first turns were faulty, or if an access leaves its allocation.
  std::optional<std::vector<RepeatedAccess>> accessesInGm() const;

 private:
  size_t turnBytes_;
  u32 turnRecords_;
  u32 turns_;
  u32 queues_ = 0;
  bool plain_ = true;
  std::vector<RepeatedAccess> seen_;
};

}  // namespace npusan
