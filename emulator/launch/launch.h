// Runs one kernel on all its cores. Under the eager schedule each core in turn runs until it has to
// wait. Under any one schedule, a program always gives the same results and the same records.
#pragma once

#include <memory>
#include <vector>

#include "emulator/core/core_variables.h"
#include "emulator/core/running_core.h"
#include "emulator/launch/ring_set.h"
#include "emulator/schedule/schedule.h"
#include "recorder/chip/soc.h"

namespace npusan::model {

struct LaunchPlan {
  Soc soc;
  LaunchShape shape;
  std::function<void(CoreKind)> kernel;
  PointerRange image;
  bool autoSync = true;
  GmChecksums* checksums = nullptr;  // if they are wanted
};

// What outlives a launch.
struct Machine {
  GlobalMemory gm;
  CoreVariables coreVariables;
  std::vector<std::unique_ptr<Fiber>> fibers;
  Schedule schedule = Schedule::fromEnvironment();
};

enum class Outcome : u8 { Finished, Deadlocked, Trapped };

class Launch {
 public:
  // `rings` is null if the kernel is not to be recorded.
  Launch(LaunchPlan plan, Machine& machine, RingSet* rings);

  Outcome run();

 private:
  // A physical core.
  struct Seat {
    std::unique_ptr<RunningCore> running;
    std::vector<u8> variables;
    // How often it has stopped to poll since the launch last stood still, and GM's version the last time.
    u32 idleTurns = 0;
    u64 idleSince = 0;
  };

  void runInTurn();
  void runAsScheduled();
  bool stepAsScheduled();
  bool worthRunning(const Seat& seat) const;
  void takeTurn(u32 seat);

  void refill(u32 firstSeat);
  void seatBlock(u32 firstSeat);
  bool advance(u32 seat);

  LaunchPlan plan_;
  Machine* machine_;
  RingSet* rings_;
  Schedule schedule_;
  CrossCoreSignals crossCore_;
  std::vector<Seat> seats_;
  u32 nextBlock_ = 0;
};

// The core whose kernel code is executing on this thread, and where its records go.
struct CurrentCore {
  RunningCore* running;
  RingSet* rings;
  u32 seat;
};
[[gnu::tls_model("initial-exec")]] extern thread_local constinit CurrentCore current;

[[noreturn]] void failOutsideKernel();

inline RunningCore& currentCore() {
  if (current.running == nullptr) failOutsideKernel();
  return *current.running;
}

// The body of every intrinsic in the instruction table.
template <auto Decoder, class... Words>
[[gnu::noinline]] u64 issue(const Variant& variant, Words... words) {
  RunningCore& running = currentCore();
  return running.issue(variant.pipe, decodeWords(Decoder, Context{variant, running.core.state}, words...));
}

}  // namespace npusan::model
