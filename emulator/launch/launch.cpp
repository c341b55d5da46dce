#include "emulator/launch/launch.h"

#include <algorithm>
#include <cstdio>
#include <span>

#include "plugin/abi/abi.h"

namespace npusan::model {
namespace {

// A core that polls looks again at each change of GM, but only so often before the rest have their turn.
constexpr u32 kLooksAhead = 16;
// Differs from every version of GM.
constexpr u64 kNoVersion = ~u64{0};

}  // namespace

thread_local constinit CurrentCore current{};

void failOutsideKernel() {
  std::fputs("npusan: host code called a device intrinsic\n", stderr);
  std::abort();
}

Launch::Launch(LaunchPlan plan, Machine& machine, RingSet* rings)
    : plan_(std::move(plan)),
      machine_(&machine),
      rings_(rings),
      schedule_(machine.schedule.forLaunch()),
      crossCore_(plan_.shape),
      seats_(size_t{plan_.soc.residentBlocks(plan_.shape)} * plan_.shape.groupSize()) {
  while (machine.fibers.size() < seats_.size()) machine.fibers.push_back(std::make_unique<Fiber>());
  if (rings != nullptr) rings->reserve(seats_.size());
}

Outcome Launch::run() {
  for (u32 first = 0; first < seats_.size(); first += plan_.shape.groupSize()) seatBlock(first);
  schedule_.defersInstructions() ? runAsScheduled() : runInTurn();
  if (std::ranges::any_of(seats_, &RunningCore::trapped, &Seat::running)) return Outcome::Trapped;
  return std::ranges::all_of(seats_, &RunningCore::finished, &Seat::running) ? Outcome::Finished
                                                                             : Outcome::Deadlocked;
}

void Launch::runInTurn() {
  const u32 groupSize = plan_.shape.groupSize();
  for (bool progress = true; progress;) {
    progress = false;
    for (u32 first = 0; first < seats_.size(); first += groupSize) {
      for (u32 seat = first; seat < first + groupSize; ++seat) {
        progress |= advance(seat);
        if (seats_[seat].running->trapped()) return;
      }
      refill(first);
    }
  }
}

void Launch::runAsScheduled() {
  for (bool progress = true;
       progress && std::ranges::none_of(seats_, &RunningCore::trapped, &Seat::running);) {
    progress = false;
    for (const Seat& seat : seats_) progress |= seat.running->pump();
    for (u32 first = 0; first < seats_.size(); first += plan_.shape.groupSize()) refill(first);
    progress = progress || stepAsScheduled();
  }
  for (const Seat& seat : seats_) seat.running->inFlight().finishAll();
}

// What is held goes on only when nothing else can, and then from the last core to the first.
bool Launch::stepAsScheduled() {
  std::vector<u32> found;
  const auto find = [&](auto wanted) {
    for (u32 seat = 0; seat < seats_.size(); ++seat) {
      if (wanted(seats_[seat])) found.push_back(seat);
    }
    return !found.empty();
  };
  const auto givesWay = [](const Seat& seat) {
    return seat.running->pause() == RunningCore::Pause::GivingWay;
  };
  const auto polls = [](const Seat& seat) { return seat.running->pause() == RunningCore::Pause::Idle; };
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
      const bool inSteps = schedule_.onceIn(2) || (!schedule_.late() && std::ranges::any_of(seats_, polls));
      inSteps ? inFlight.finishOlderHalf() : inFlight.finishAll();
    }
  } else if (find([](const Seat& seat) { return seat.running->runnable(); })) {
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
  if (nextBlock_ < plan_.shape.blocks && std::ranges::all_of(group, &RunningCore::finished, &Seat::running))
    seatBlock(firstSeat);
}

void Launch::seatBlock(u32 firstSeat) {
  const LaunchShape& shape = plan_.shape;
  const u32 firstCore = nextBlock_++ * shape.groupSize();
  for (u32 member = 0; member < shape.groupSize(); ++member) {
    const u32 seat = firstSeat + member;
    auto running = std::make_unique<RunningCore>(plan_.soc.chip, shape, firstCore + member, machine_->gm,
                                                 crossCore_, *machine_->fibers[seat]);
    Core& core = running->core;
    core.image = plan_.image;
    core.checksums = plan_.checksums;
    core.state.registers[Register::CoreId] = seat;
    running->start([this, kind = core.kind()] { plan_.kernel(kind); });
    if (rings_ != nullptr) rings_->assign(seat, firstCore + member, core);
    if (schedule_.defersInstructions())
      running->follow(schedule_, plan_.autoSync,
                      rings_ != nullptr ? &rings_->memInfo()->area(seat)->lastSite : nullptr);
    seats_[seat] = {std::move(running), machine_->coreVariables.initialValues()};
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
  current = {&running, rings_, seat};
  __npusan_block_idx = plan_.shape.blockOf(running.index());
  __npusan_block_num = plan_.shape.blocks;
  machine_->coreVariables.restore(seats_[seat].variables);
  running.resume();
  machine_->coreVariables.save(seats_[seat].variables);
  current = {};
  // Draining at every change of core keeps the records in the order in which they took effect.
  if (rings_ != nullptr) rings_->drain(seat, running.returned());
  return true;
}

}  // namespace npusan::model
