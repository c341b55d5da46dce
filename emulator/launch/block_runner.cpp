#include "emulator/launch/block_runner.h"

namespace npusan::model {

ForEachMember<std::unique_ptr<RunningCore>> BlockRunner::makeBlock(
    u32 block, u32 place, u32 firstSeat, const ForEachMember<Fiber*>& fibers) const {
  const LaunchShape& shape = plan->shape;
  const u32 firstCore = block * shape.groupSize();
  ForEachMember<std::unique_ptr<RunningCore>> cores;
  for (u32 member = 0; member < shape.groupSize(); ++member) {
    const u32 seat = firstSeat + member;
    cores[member] = std::make_unique<RunningCore>(plan->soc->chip, shape, firstCore + member, *gm, *crossCore,
                                                  *fibers[member]);
    RunningCore& running = *cores[member];
    Core& core = running.core;
    core.image = plan->image;
    core.data = plan->data;
    core.checksums = plan->checksums;
    core.spareBuffers = spareBuffers;
    core.journal = journal;
    core.state.registers[Register::CoreId] = place * shape.groupSize() + member;
    running.start([plan = plan, kind = core.kind()] { plan->kernel(kind); });
    if (rings != nullptr) rings->assign(seat, firstCore + member, core);
    if (schedule->defersInstructions())
      running.follow(*schedule, plan->autoSync,
                     rings != nullptr ? &rings->memInfo()->area(seat)->lastSite : nullptr);
  }
  for (u32 member = 0; member < shape.groupSize(); ++member) {
    for (u32 owner = 0; owner < kEnumSize<Owner>; ++owner) {
      const u32 peer = shape.resolve(firstCore + member, static_cast<Owner>(owner));
      cores[member]->core.group[owner] =
          peer == LaunchShape::kNoCore ? nullptr : &cores[peer - firstCore]->core;
    }
  }
  return cores;
}

bool BlockRunner::advance(RunningCore& running, u32 seat) const {
  const bool pumped = running.pump();
  if (!running.runnable()) return pumped;
  current = {&running, rings, seat, plan, schedule};
  running.resume();
  current = {};
  // Draining at every change of core keeps the records in the order in which they took effect.
  if (rings != nullptr) rings->drain(seat, running.returned());
  return true;
}

bool BlockRunner::takeTurn(std::span<RunningCore* const> cores, u32 firstSeat,
                           const std::function<bool()>& stops) const {
  // Cores that signal each other without end must not starve a block that they wait for in some other way.
  constexpr u32 kMostRounds = 1U << 14U;
  for (u32 round = 0; round < kMostRounds; ++round) {
    bool progress = false;
    bool givesWay = false;
    for (u32 member = 0; member < cores.size(); ++member) {
      progress |= advance(*cores[member], firstSeat + member);
      if (cores[member]->trapped() || stops()) return progress || round > 0;
      givesWay |= cores[member]->runnable() || cores[member]->awaitsGm();
    }
    if (!progress) return round > 0;
    if (givesWay) break;
  }
  return true;
}

}  // namespace npusan::model
