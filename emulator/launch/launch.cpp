#include "emulator/launch/launch.h"

#include <algorithm>
#include <cstdio>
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

thread_local constinit CurrentCore current{};

void failOutsideKernel() {
  std::fputs("npusan: host code called a device intrinsic\n", stderr);
  std::abort();
}

Launch::Launch(LaunchPlan plan, Machine& machine, CorePool& cores, RingSet* rings)
    : plan_(std::move(plan)),
      machine_(&machine),
      rings_(rings),
      schedule_(machine.schedule.forLaunch()),
      crossCore_(plan_.shape),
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
    schedule_.defersInstructions() ? runAsScheduled(company && roundsToPass_ == 0) : runInTurn();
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

void Launch::runInTurn() {
  const u32 groupSize = plan_.shape.groupSize();
  for (bool progress = true; progress;) {
    if (!anyCoreAwake() && canTimeOut() && !pumpAll() && !passRound()) return;
    progress = false;
    for (u32 first = 0; first < seats_.size(); first += groupSize) {
      if (!seats_[first].running) continue;
      for (u32 seat = first; seat < first + groupSize; ++seat) {
        progress |= advance(seat);
        if (seats_[seat].running->trapped() || interrupted_) return;
      }
      refill(first);
    }
  }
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
  const auto group = std::span(seats_).subspan(firstSeat, plan_.shape.groupSize());
  if (!std::ranges::all_of(group, &RunningCore::finished, &Seat::running)) return;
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
  const LaunchShape& shape = plan_.shape;
  const u32 firstCore = nextBlock_++ * shape.groupSize();
  for (u32 member = 0; member < shape.groupSize(); ++member) {
    const u32 seat = firstSeat + member;
    auto running = std::make_unique<RunningCore>(plan_.soc->chip, shape, firstCore + member, machine_->gm,
                                                 crossCore_, claim_.fiber(place, member));
    Core& core = running->core;
    core.image = plan_.image;
    core.data = plan_.data;
    core.checksums = plan_.checksums;
    core.spareBuffers = &machine_->spareBuffers;
    core.state.registers[Register::CoreId] = place * shape.groupSize() + member;
    running->start([this, kind = core.kind()] { plan_.kernel(kind); });
    if (rings_ != nullptr) rings_->assign(seat, firstCore + member, core);
    if (schedule_.defersInstructions())
      running->follow(schedule_, plan_.autoSync,
                      rings_ != nullptr ? &rings_->memInfo()->area(seat)->lastSite : nullptr);
    seats_[seat] = {std::move(running), place};
  }
  for (u32 member = 0; member < shape.groupSize(); ++member) {
    for (u32 owner = 0; owner < kEnumSize<Owner>; ++owner) {
      const u32 peer = shape.resolve(firstCore + member, static_cast<Owner>(owner));
      seats_[firstSeat + member].running->core.group[owner] =
          peer == LaunchShape::kNoCore ? nullptr : &seats_[firstSeat + peer - firstCore].running->core;
    }
  }
}

bool Launch::advance(u32 seat) {
  RunningCore& running = *seats_[seat].running;
  const bool pumped = running.pump();
  if (!running.runnable()) return pumped;
  current = {&running, rings_, seat, &plan_, &schedule_};
  machine_->coreVariables.restore(seats_[seat].variables);
  running.resume();
  machine_->coreVariables.save(seats_[seat].variables);
  current = {};
  // Draining at every change of core keeps the records in the order in which they took effect.
  if (rings_ != nullptr) rings_->drain(seat, running.returned());
  return true;
}

}  // namespace npusan::model
