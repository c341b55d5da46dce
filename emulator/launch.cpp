#include "emulator/launch.h"

#include <algorithm>
#include <cstdio>
#include <span>

#include "emulator/runtime/abi.h"

namespace npusan::model {

thread_local constinit CurrentCore current{};

void failOutsideKernel() {
  std::fputs("npusan: host code called a device intrinsic\n", stderr);
  std::abort();
}

Launch::Launch(LaunchPlan plan, Machine& machine, RingSet* rings)
    : plan_(std::move(plan)),
      machine_(&machine),
      rings_(rings),
      crossCore_(plan_.shape),
      seats_(size_t{plan_.soc.residentBlocks(plan_.shape)} * plan_.shape.groupSize()) {
  while (machine.fibers.size() < seats_.size()) machine.fibers.push_back(std::make_unique<Fiber>());
  if (rings != nullptr) rings->reserve(seats_.size());
}

Outcome Launch::run() {
  const u32 groupSize = plan_.shape.groupSize();
  for (u32 first = 0; first < seats_.size(); first += groupSize) seatBlock(first);
  const auto finished = [](const Seat& seat) { return seat.running->finished(); };
  for (bool progress = true; progress;) {
    progress = false;
    for (u32 first = 0; first < seats_.size(); first += groupSize) {
      for (u32 seat = first; seat < first + groupSize; ++seat) {
        progress |= advance(seat);
        if (seats_[seat].running->trapped()) return Outcome::Trapped;
      }
      // Blocks beyond the physical cores start as earlier ones finish.
      if (nextBlock_ < plan_.shape.blocks &&
          std::ranges::all_of(std::span(seats_).subspan(first, groupSize), finished)) {
        seatBlock(first);
      }
    }
  }
  return std::ranges::all_of(seats_, finished) ? Outcome::Finished : Outcome::Deadlocked;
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
