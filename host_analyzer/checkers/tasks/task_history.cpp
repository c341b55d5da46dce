#include "host_analyzer/checkers/tasks/task_history.h"

namespace npusan {
namespace {

bool standsInFor(const TaskAccess& later, const TaskAccess& earlier) {
  return later.task->stack == earlier.task->stack && later.actor.stack == earlier.actor.stack &&
         later.mode == earlier.mode && later.atomic.type == earlier.atomic.type &&
         later.atomic.op == earlier.atomic.op && later.region.covers(earlier.region);
}

}  // namespace

void TaskHistory::LaneHistory::file(TaskAccess access) {
  const Range span = access.region.span();
  // Powers of 4 keep the classes few.
  const i64 widest = i64{1} << roundUp(std::bit_width(static_cast<u64>(span.size())), 2);
  auto& members = (access.mode == Mode::Read ? reads : writes)[widest];
  for (auto [entry, end] = members.equal_range(span.begin); entry != end;)
    entry = standsInFor(access, entry->second) ? members.erase(entry) : std::next(entry);
  members.emplace(span.begin, std::move(access));
}

void TaskHistory::LaneHistory::fileLaunch() {
  if (!unfiled) return;
  unfiled->forEachAccess([this](const Actor& actor, Mode mode, AtomicMode atomic, const Region& region) {
    file({unfiledLaunch, actor, mode, atomic, region.shifted(-unfiledBase)});
  });
  unfiled.reset();
  unfiledLaunch.reset();
}

void TaskHistory::add(TaskAccess access) {
  LaneHistory& lane = lanes_[access.task->lane];
  lane.newest = access.task->tick;
  lane.file(std::move(access));
}

void TaskHistory::add(std::shared_ptr<const TaskRun> launch, std::unique_ptr<History> accesses, i64 base) {
  LaneHistory& lane = lanes_[launch->lane];
  lane.fileLaunch();
  lane.newest = launch->tick;
  lane.unfiledLaunch = std::move(launch);
  lane.unfiled = std::move(accesses);
  lane.unfiledBase = base;
}

bool TaskHistory::allKnownTo(const TaskClock& clock) const {
  return std::ranges::all_of(
      lanes_, [&clock](const auto& lane) { return lane.second.newest <= clock.of(lane.first); });
}

void TaskHistory::forEachUnordered(const TaskClock& clock, Range span, bool readsToo, const Visitor& visit) {
  for (auto& [lane, history] : lanes_) {
    const Tick known = clock.of(lane);
    if (history.newest <= known) continue;
    history.fileLaunch();
    const auto sweep = [&](const Index& index) {
      for (const auto& [widest, members] : index) {
        for (auto entry = members.upper_bound(span.begin - widest);
             entry != members.end() && entry->first < span.end; ++entry) {
          if (entry->second.task->tick > known && entry->second.region.span().meets(span))
            visit(entry->second);
        }
      }
    };
    sweep(history.writes);
    if (readsToo) sweep(history.reads);
  }
}

void TaskHistory::fileLaunches() {
  for (auto& [lane, history] : lanes_) history.fileLaunch();
}

void TaskHistory::forget(const TaskClock& clock) {
  if (shared) return;
  std::erase_if(lanes_, [&clock](const auto& lane) { return lane.second.newest <= clock.of(lane.first); });
}

}  // namespace npusan
