#include "host_analyzer/checkers/tasks/shared_chip.h"

#include "host_analyzer/findings/diagnostics/deadlocks.h"

namespace npusan {
namespace {

u32 coresNeededBy(const TaskRun& task, CoreKind kind) {
  return task.launch->shape.blocks * task.launch->shape.perBlock(kind);
}

}  // namespace

void SharedChip::check(std::shared_ptr<const TaskRun> launch, const Actor& barrier, const TaskClock& known) {
  const Claim claim{std::move(launch), barrier};
  const TaskRun& task = *claim.launch;
  for (const auto& [key, earlier] : claims_) {
    if (earlier.launch->device == task.device && !known.knows(earlier.launch->id)) compare(claim, earlier);
  }
  claims_[{task.id.lane, coresNeededBy(task, CoreKind::Cube), coresNeededBy(task, CoreKind::Vector)}] = claim;
}

void SharedChip::compare(const Claim& later, const Claim& earlier) {
  constexpr u32 kAspect = 1;  // apart from a deadlock that has happened
  const LaunchContext& context = *later.launch->launch;
  for (const CoreKind kind : {CoreKind::Vector, CoreKind::Cube}) {
    const auto sideOf = [kind](const Claim& claim) {
      const LaunchContext& own = *claim.launch->launch;
      return fault::BarriersShareChip::Side{own.kernel, own.withLaunch(own.siteOf(claim.barrier, "signal")),
                                            coresNeededBy(*claim.launch, kind)};
    };
    const u32 onChip = kind == CoreKind::Cube ? context.soc.cubeCores : context.soc.vectorCores;
    const auto [fewer, more] =
        std::minmax({coresNeededBy(*later.launch, kind), coresNeededBy(*earlier.launch, kind)});
    if (onChip == 0 || fewer == 0 || fewer + more <= onChip) continue;
    const fault::BarriersShareChip sharing{sideOf(later), sideOf(earlier),
                                           kind == CoreKind::Cube ? "cube" : "vector", onChip};
    context.add({Kind::Deadlock, sharing.later.barrier.stack, sharing.earlier.barrier.stack, kAspect},
                [&sharing] { return fault::BarriersShareChip(sharing); });
    return;
  }
}

}  // namespace npusan
