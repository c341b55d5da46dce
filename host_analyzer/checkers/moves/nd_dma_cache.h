// The 950's ND-DMA copies read GM through a cache of their own on each core, which no write reaches.
#pragma once

#include <deque>

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

class NdDmaCacheChecker {
 public:
  struct PerCore {
    u32 core = LaunchShape::kNoCore;  // once it has a cache
  };

  explicit NdDmaCacheChecker(const CheckerInputs& inputs) : context_(&inputs.context) {}

  [[gnu::always_inline]] void on(const MemoryEvent& event, PerCore& core) {
    if (!caches_.empty()) noteWrites(event);
    if (std::get_if<NdDma>(event.values.record()) != nullptr) checkCopy(event, core);
  }
  void on(const Started<NdDmaCacheFlush>& flush) { caches_.erase(flush.actor.core); }
  void on(const CoreEnded& /*event*/, const PerCore& core) { caches_.erase(core.core); }
  void on(TurnsProposed& turns) const { turns.refused |= !caches_.empty(); }

 private:
  struct Write {
    Actor actor;
    Region region;
  };
  struct Read {
    Region region;
    std::vector<Write> missed;
  };

  void noteWrites(MemoryEvent event);
  void checkAgainst(const Read& earlier, const Actor& actor, const Touch& touch);
  void checkCopy(MemoryEvent event, PerCore& core);

  const LaunchContext* context_;
  std::map<u32, std::deque<Read>> caches_;  // by core, the latest first
};

}  // namespace npusan
