// Runs one kernel on all its cores, in steps. Under the eager schedule each block in turn runs until it has
// to wait. Under any one schedule, a program always gives the same results and the same records.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "emulator/launch/block_runner.h"
#include "emulator/launch/core_pool.h"
#include "emulator/launch/run_ahead.h"

namespace npusan::model {

class Launch;

// What the devices of a process share.
struct Machine {
  Schedule schedule;
  GlobalMemory gm;
  SpareBuffers spareBuffers;
  HostCores hostCores;
  std::vector<const Launch*> openLaunches;
};

enum class Outcome : u8 { Open, Finished, Deadlocked, Trapped };

class Launch {
 public:
  // `rings` is null if the kernel is not to be recorded.
  Launch(LaunchPlan plan, Machine& machine, CorePool& cores, RingSet* rings);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;
  ~Launch() { std::erase(machine_->openLaunches, this); }

  // Whether a step would get further.
  bool ready() const;
  // Runs until the launch ends, or needs a change of GM or more cores, or has written what another
  // launch polls, which must see each value before the next. If it has `company`, a seed may
  // stop it sooner. It is Deadlocked only if nothing outside it could help.
  Outcome step(bool company);

  // Whether it waits in a loop that may end by itself, which then needs time to pass.
  bool canTimeOut() const { return anyCore(&RunningCore::dozes); }
  // Lets such loops turn in the next step: twice as often as the last time, if nothing has happened since.
  void passTime();
  // Whether they have had only the few thousand turns that a device runs in no time.
  bool hasBarelyWaited() const;

  const CoreClaim& claim() const { return claim_; }

 private:
  // A core of a block that has started and not ended. Otherwise `running` is null.
  struct Seat {
    std::unique_ptr<RunningCore> running;
    u32 place = 0;
    // How often it has stopped to poll since the launch last stood still, and GM's version the last time.
    u32 idleTurns = 0;
    u64 idleSince = 0;
  };

  template <class Test>
  bool anyCore(Test test) const {
    return std::ranges::any_of(
        seats_, [&](const Seat& seat) { return seat.running && std::invoke(test, *seat.running); });
  }
  bool anyCoreAwake() const;
  std::vector<PollWatch::Place> polledByOthers() const;
  void noteWrite(const std::vector<PollWatch::Place>& polled, u64 address, u64 size);
  bool pumpAll();
  bool runFunctionsEarly();
  bool passRound();
  Outcome outcome() const;

  void runInTurn(bool company);
  bool takeBlocksTurn(u32 firstSeat);
  bool takeFirstTurn();
  bool hasFinished(u32 firstSeat) const;
  void startRunningAhead(RunAhead::Duration firstBlock);
  void runAsScheduled(bool company);
  bool stepAsScheduled();
  bool worthRunning(const Seat& seat) const;
  void takeTurn(u32 seat);

  void refill(u32 firstSeat);
  void seatNewPlaces();
  void seatBlock(u32 firstSeat, u32 place);
  bool advance(u32 seat) { return runner_.advance(*seats_[seat].running, seat); }

  LaunchPlan plan_;
  Machine* machine_;
  Schedule schedule_;
  CrossCoreSignals crossCore_;
  BlockRunner runner_;
  CoreClaim claim_;
  std::vector<Seat> seats_;
  std::optional<RunAhead> ahead_;
  u32 nextBlock_ = 0;
  u32 blocksLeft_;  // that have not ended
  bool hasRun_ = false;
  bool interrupted_ = false;  // it could have gone on
  bool wokePoller_ = false;   // of another launch, in its last step
  u32 roundsToPass_ = 0;      // in this step, though every core dozes
  u32 roundsLastPassed_ = 0;
};

}  // namespace npusan::model
