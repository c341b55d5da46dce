#include "emulator/launch/launch.h"

#include <algorithm>
#include <span>

namespace npusan::model {
namespace {

// A core that polls looks again at each change of GM, but only so often before the rest have their turn.
constexpr u32 kLooksAhead = 16;
// Differs from every version of GM.
constexpr u64 kNoVersion = ~u64{0};
// How often a seed lets other launches in.
constexpr u64 kTurnsPerStep = 4;
constexpr u32 kMostRoundsPassed = 4096;
constexpr u64 kCyclesPerExtraCycle = 64;
constexpr u64 kMostExtraCycles = u64{1} << 24U;

}  // namespace

Launch::Launch(LaunchPlan plan, Machine& machine, CorePool& cores, RingSet* rings)
    : plan_(std::move(plan)),
      machine_(&machine),
      schedule_(machine.schedule.forLaunch()),
      crossCore_(plan_.shape),
      runner_{&plan_, &machine.gm, &machine.spareBuffers, &crossCore_, &schedule_, rings},
      claim_(cores, *plan_.soc, plan_.shape, plan_.number),
      seats_(size_t{plan_.soc->residentBlocks(plan_.shape)} * plan_.shape.groupSize()),
      blocksLeft_(plan_.shape.blocks) {
  if (rings != nullptr) rings->reserve(seats_.size(), plan_.number);
  machine.openLaunches.push_back(this);
}

bool Launch::ready() const {
  const auto looksFirst = [](const Launch* other) { return !other->wokePoller_ && other->anyCoreAwake(); };
  if (wokePoller_ && std::ranges::any_of(machine_->openLaunches, looksFirst)) return false;
  return interrupted_ || roundsToPass_ > 0 || claim_.hasNewPlaces() || anyCoreAwake();
}

Outcome Launch::step(bool company) {
  if (roundsToPass_ == 0) roundsLastPassed_ = 0;
  interrupted_ = wokePoller_ = false;
  seatNewPlaces();
  const std::vector<PollWatch::Place> polled = polledByOthers();
  auto& observer = machine_->gm.writeObserver;
  const auto earlier = observer;
  if (!polled.empty()) {
    observer = [&](u64 address, u64 size) {
      if (earlier) earlier(address, size);
      noteWrite(polled, address, size);
    };
  }
  do {
    schedule_.defersInstructions() ? runAsScheduled(company && roundsToPass_ == 0) : runInTurn(company);
  } while (outcome() == Outcome::Deadlocked && runFunctionsEarly());
  observer = earlier;
  roundsToPass_ = 0;
  return outcome();
}

std::vector<PollWatch::Place> Launch::polledByOthers() const {
  std::vector<PollWatch::Place> places;
  for (const Launch* other : machine_->openLaunches) {
    if (other == this) continue;
    for (const Seat& seat : other->seats_) {
      if (!seat.running || !(seat.running->awaitsGm() || seat.running->dozes())) continue;
      places.insert(places.end(), seat.running->polledPlaces().begin(), seat.running->polledPlaces().end());
    }
  }
  std::ranges::sort(places);
  places.erase(std::ranges::unique(places).begin(), places.end());
  return places;
}

void Launch::noteWrite(const std::vector<PollWatch::Place>& polled, u64 address, u64 size) {
  const auto meets = [&](const PollWatch::Place& place) {
    return address < place.first + place.second && place.first < address + size;
  };
  if (std::ranges::none_of(polled, meets)) return;
  interrupted_ = wokePoller_ = true;
  if (current.running != nullptr) current.running->interrupt();
}

void Launch::passTime() {
  roundsToPass_ = roundsLastPassed_ = std::clamp(2 * roundsLastPassed_, 1U, kMostRoundsPassed);
}

bool Launch::hasBarelyWaited() const { return roundsLastPassed_ < kMostRoundsPassed / 2; }

Outcome Launch::outcome() const {
  if (blocksLeft_ == 0) return Outcome::Finished;
  if (anyCore(&RunningCore::trapped)) return Outcome::Trapped;
  const bool open = interrupted_ || claim_.wantsMore() || anyCore(&RunningCore::runnable) ||
                    anyCore(&RunningCore::awaitsGm);
  return open ? Outcome::Open : Outcome::Deadlocked;
}

bool Launch::anyCoreAwake() const {
  return anyCore([](const RunningCore& core) { return core.runnable() && !core.dozes(); });
}

bool Launch::runFunctionsEarly() {
  bool any = false;
  for (const Seat& seat : seats_) any |= seat.running && seat.running->runFunctionEarly();
  return any;
}

bool Launch::pumpAll() {
  bool any = false;
  for (const Seat& seat : seats_) any |= seat.running && seat.running->pump();
  return any;
}

// Whether the cores are to have another round though all of them doze.
bool Launch::passRound() {
  if (roundsToPass_ == 0) return false;
  --roundsToPass_;
  if (roundsLastPassed_ < kMostRoundsPassed) return true;
  // Their clocks run ever faster, or a limit of seconds would take hours.
  for (const Seat& seat : seats_) {
    if (!seat.running) continue;
    u64& cycle = seat.running->core.state.registers[Register::Cycle];
    cycle += std::min(cycle / kCyclesPerExtraCycle, kMostExtraCycles);
  }
  return true;
}

void Launch::runInTurn(bool company) {
  const u32 groupSize = plan_.shape.groupSize();
  for (bool progress = true; progress;) {
    if (!anyCoreAwake() && canTimeOut() && !pumpAll() && !passRound()) return;
    progress = false;
    for (u32 first = 0; first < seats_.size(); first += groupSize) {
      if (!seats_[first].running) continue;
      progress |= std::exchange(hasRun_, true) || company ? takeBlocksTurn(first) : takeFirstTurn();
      const auto group = std::span(seats_).subspan(first, groupSize);
      if (interrupted_ || std::ranges::any_of(group, &RunningCore::trapped, &Seat::running)) return;
      refill(first);
    }
  }
}

bool Launch::takeBlocksTurn(u32 firstSeat) {
  ForEachMember<RunningCore*> all{};
  const std::span cores(all.data(), plan_.shape.groupSize());
  for (u32 member = 0; member < cores.size(); ++member)
    cores[member] = seats_[firstSeat + member].running.get();
  if (ahead_ && ahead_->deliverNext()) {
    for (RunningCore* running : cores) running->skip();
    return true;
  }
  ahead_.reset();
  return runner_.takeTurn(cores, firstSeat, [this] { return interrupted_; });
}

// If the first block ends without the others, they may run ahead. Only a recorded launch has the guard
// against crashes that this needs.
bool Launch::takeFirstTurn() {
  if (plan_.shape.blocks <= 2 || runner_.rings == nullptr || machine_->openLaunches.size() > 1 ||
      claim_.wantsMore() || plan_.checksums != nullptr || machine_->gm.writeObserver)
    return takeBlocksTurn(0);
  const auto start = RunAhead::processorTime();
  const bool progress = takeBlocksTurn(0);
  if (hasFinished(0) && !interrupted_ && !crossCore_.anyBetweenBlocks())
    startRunningAhead(RunAhead::processorTime() - start);
  return progress;
}

bool Launch::hasFinished(u32 firstSeat) const {
  const auto group = std::span(seats_).subspan(firstSeat, plan_.shape.groupSize());
  return std::ranges::all_of(group, &RunningCore::finished, &Seat::running);
}

void Launch::startRunningAhead(RunAhead::Duration firstBlock) {
  const u32 threads = RunAhead::threadsFor(machine_->hostCores, plan_.shape.blocks, firstBlock);
  if (threads < 2) return;
  std::vector<u32> places;
  for (u32 first = 0; first < seats_.size(); first += plan_.shape.groupSize())
    places.push_back(seats_[first].place);
  ahead_.emplace(runner_, machine_->hostCores, threads, std::move(places), firstBlock);
}

void Launch::runAsScheduled(bool company) {
  for (bool progress = true; progress && !interrupted_ && !anyCore(&RunningCore::trapped);) {
    progress = pumpAll();
    for (u32 first = 0; first < seats_.size(); first += plan_.shape.groupSize()) {
      if (seats_[first].running) refill(first);
    }
    progress = progress || stepAsScheduled();
    interrupted_ |= progress && company && schedule_.onceIn(kTurnsPerStep);
  }
  const bool keepsHolding = interrupted_ && !anyCore(&RunningCore::trapped);
  for (const Seat& seat : seats_) {
    if (!seat.running) continue;
    if (!keepsHolding) seat.running->inFlight().finishAll();
    // Before the next step, others may write or free the bytes of a store that is held.
    seat.running->inFlight().releaseStores();
  }
}

// What is held goes on only when nothing else can, and then from the last core to the first.
bool Launch::stepAsScheduled() {
  std::vector<u32> found;
  const auto find = [&](auto wanted) {
    for (u32 seat = 0; seat < seats_.size(); ++seat) {
      if (seats_[seat].running && wanted(seats_[seat])) found.push_back(seat);
    }
    return !found.empty();
  };
  const auto givesWay = [](const Seat& seat) {
    return seat.running->pause() == RunningCore::Pause::GivingWay;
  };
  const auto polls = [](const RunningCore& core) { return core.pause() == RunningCore::Pause::Idle; };
  const auto hasInFlight = [](const Seat& seat) { return seat.running->hasInFlight(); };
  const auto isHeld = [&](const Seat& seat) {
    return givesWay(seat) || (seat.running->returned() && hasInFlight(seat));
  };

  if (find([&](const Seat& seat) { return !givesWay(seat) && worthRunning(seat); })) {
    takeTurn(found[schedule_.firstOf(found.size())]);
  } else if (find(isHeld) || find(hasInFlight)) {
    const u32 seat = found[schedule_.lastOf(found.size())];
    InFlight& inFlight = seats_[seat].running->inFlight();
    if (givesWay(seats_[seat])) {
      takeTurn(seat);
    } else {
      // In steps, a core that polls gets to look between a flag and the data that it has overtaken.
      const bool inSteps = schedule_.onceIn(2) || (!schedule_.late() && anyCore(polls));
      inSteps ? inFlight.finishOlderHalf() : inFlight.finishAll();
    }
  } else if (find([](const Seat& seat) { return seat.running->runnable(); })) {
    if (!anyCoreAwake() && !passRound()) return false;
    for (const u32 seat : found) seats_[seat].idleTurns = 0;
  }
  return !found.empty();
}

bool Launch::worthRunning(const Seat& seat) const {
  if (!seat.running->runnable()) return false;
  if (seat.running->pause() != RunningCore::Pause::Idle || seat.idleTurns == 0) return true;
  return seat.idleTurns < kLooksAhead && seat.idleSince != machine_->gm.version();
}

void Launch::takeTurn(u32 seat) {
  advance(seat);
  if (seats_[seat].running->pause() != RunningCore::Pause::Idle) return;
  ++seats_[seat].idleTurns;
  // A loop may test what it has read only on its next turn, so each change earns two.
  u64& since = seats_[seat].idleSince;
  since = since == kNoVersion ? machine_->gm.version() : kNoVersion;
}

// Blocks beyond the physical cores start as earlier ones finish.
void Launch::refill(u32 firstSeat) {
  if (!hasFinished(firstSeat)) return;
  const auto group = std::span(seats_).subspan(firstSeat, plan_.shape.groupSize());
  const u32 place = group.front().place;
  for (const Seat& seat : group) seat.running->core.giveBuffersBack();
  claim_.limitTo(--blocksLeft_);
  if (nextBlock_ < plan_.shape.blocks) return seatBlock(firstSeat, place);
  for (Seat& seat : group) seat = {};
  claim_.giveBack(place);
}

void Launch::seatNewPlaces() {
  u32 first = 0;
  for (const u32 place : claim_.takeNewPlaces()) {
    while (seats_[first].running) first += plan_.shape.groupSize();
    seatBlock(first, place);
  }
}

void Launch::seatBlock(u32 firstSeat, u32 place) {
  const u32 members = plan_.shape.groupSize();
  ForEachMember<Fiber*> fibers{};
  for (u32 member = 0; member < members; ++member) fibers[member] = &claim_.fiber(place, member);
  auto cores = runner_.makeBlock(nextBlock_++, place, firstSeat, fibers);
  for (u32 member = 0; member < members; ++member)
    seats_[firstSeat + member] = {std::move(cores[member]), place};
}

}  // namespace npusan::model
