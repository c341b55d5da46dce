#include "host_analyzer/checkers/tasks/task_history.h"

namespace npusan {
namespace {

bool standsInFor(const TaskAccess& later, const TaskAccess& earlier) {
  return later.task->id.tick >= earlier.task->id.tick && later.task->stack == earlier.task->stack &&
         later.actor.stack == earlier.actor.stack && !earlier.starved && later.mode == earlier.mode &&
         later.atomic.type == earlier.atomic.type && later.atomic.op == earlier.atomic.op &&
         later.region.covers(earlier.region);
}

}  // namespace

TaskAccess TaskAccess::of(std::shared_ptr<const TaskRun> launch, const Series& series, i64 base) {
  std::shared_ptr<const Series> members = launch->pollable ? std::make_shared<const Series>(series) : nullptr;
  return {std::move(launch),
          series.actor,
          series.mode,
          series.atomic,
          series.members(0, series.count).shifted(-base),
          std::move(members),
          false,
          series.cached};
}

void TaskHistory::LaneHistory::file(TaskAccess access) {
  const Range span = access.region.span();
  // Powers of 4 keep the classes few.
  const i64 widest = i64{1} << roundUp(std::bit_width(static_cast<u64>(span.size())), 2);
  auto& members = (access.mode == Mode::Read ? reads : writes)[widest];
  for (auto [entry, end] = members.equal_range(span.begin); entry != end;) {
    // The launch's own accesses come last. A flag may vouch for one of them and not for another.
    if (access.series && entry->second.task == access.task) break;
    entry = standsInFor(access, entry->second) ? members.erase(entry) : std::next(entry);
  }
  members.emplace(span.begin, std::move(access));
}

void TaskHistory::LaneHistory::fileLaunch() {
  if (!unfiled) return;
  unfiled->forEachSeries(
      [this](const Series& series) { file(TaskAccess::of(unfiledLaunch, series, unfiledBase)); });
  unfiled.reset();
  unfiledLaunch.reset();
}

void TaskHistory::add(TaskAccess access) {
  LaneHistory& lane = lanes_[access.task->id.lane];
  lane.newest = access.task->id.tick;
  lane.file(std::move(access));
}

void TaskHistory::add(std::shared_ptr<const TaskRun> launch, std::unique_ptr<History> accesses, i64 base) {
  LaneHistory& lane = lanes_[launch->id.lane];
  lane.fileLaunch();
  lane.newest = launch->id.tick;
  lane.unfiledLaunch = std::move(launch);
  lane.unfiled = std::move(accesses);
  lane.unfiledBase = base;
}

bool TaskHistory::allKnownTo(const TaskClock& clock) const {
  return std::ranges::all_of(
      lanes_, [&clock](const auto& lane) { return lane.second.newest <= clock.of(lane.first); });
}

template <class Erases>
void TaskHistory::sweep(Index& index, Range span, Erases erases) {
  for (auto& [widest, members] : index) {
    for (auto entry = members.upper_bound(span.begin - widest);
         entry != members.end() && entry->first < span.end;)
      entry = entry->second.region.span().meets(span) && erases(entry->second) ? members.erase(entry)
                                                                               : std::next(entry);
  }
}

void TaskHistory::forEachUnordered(const TaskClock& clock, Range span, bool readsToo, const Visitor& visit) {
  for (auto& [lane, history] : lanes_) {
    const Tick known = clock.of(lane);
    if (history.newest <= known) continue;
    history.fileLaunch();
    const auto visitUnordered = [&](const TaskAccess& access) {
      if (access.task->id.tick > known) visit(access);
      return false;
    };
    sweep(history.writes, span, visitUnordered);
    if (readsToo) sweep(history.reads, span, visitUnordered);
  }
}

void TaskHistory::unfoldWrites(const TaskClock& clock, const Region& region) {
  for (auto& [lane, history] : lanes_) {
    if (history.newest <= clock.of(lane)) continue;
    history.fileLaunch();
    std::vector<TaskAccess> parts;
    sweep(history.writes, region.span(), [&](const TaskAccess& write) {
      if (!write.series) return false;
      const std::vector<Series> unfolded = write.series->unfoldedAt(region.shifted(write.base()));
      for (const Series& part : unfolded) parts.push_back(TaskAccess::of(write.task, part, write.base()));
      return !unfolded.empty();
    });
    for (TaskAccess& part : parts) history.file(std::move(part));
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
