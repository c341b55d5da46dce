// How compiled code finds the core that it runs on.
#pragma once

#include "emulator/core/running_core.h"
#include "emulator/launch/plan.h"
#include "emulator/launch/ring_set.h"

namespace npusan::model {

// The core whose kernel code is executing on this thread, and where its records go.
struct CurrentCore {
  RunningCore* running;
  RingSet* rings;
  u32 seat;
  const LaunchPlan* plan;
  Schedule* schedule;
  bool awaitsHelpers;  // instead: other threads run the kernel, and this one is between two chunks
};
[[gnu::tls_model("initial-exec")]] extern thread_local constinit CurrentCore current;

[[noreturn]] void failOutsideKernel();

inline RunningCore& currentCore() {
  if (current.running == nullptr) failOutsideKernel();
  return *current.running;
}

// Before an effect that no journal could undo. A block that runs ahead ends here, and runs again in its turn.
inline void insistOnTurn() {
  if (current.running != nullptr && current.running->core.journal != nullptr) current.running->abandon();
}

// The body of every intrinsic in the instruction table.
template <auto Decoder, class... Words>
[[gnu::noinline]] u64 issue(const Variant& variant, Words... words) {
  RunningCore& running = currentCore();
  return running.issue(variant.pipe, decodeWords(Decoder, Context{variant, running.core.state}, words...));
}

}  // namespace npusan::model
