#include "host_analyzer/checkers/tasks/task_history.h"

namespace npusan {
namespace {

bool sameManner(const TaskAccess& a, const TaskAccess& b) {
  return a.mode == b.mode && a.atomic.type == b.atomic.type && a.atomic.op == b.atomic.op;
}

bool differsOnlyInPlace(const TaskAccess& a, const TaskAccess& b) {
  return a.task == b.task && !a.series && !b.series && a.actor.sameInstruction(b.actor) &&
         a.actor.party == b.actor.party && sameManner(a, b) && a.starved == b.starved &&
         a.cached == b.cached && a.region.sameShape(b.region);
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

TaskAccess TaskHistory::Entry::expand() const {
  TaskAccess access = *like;
  access.region = region();
  access.actor.core = core;
  access.actor.epoch = epoch;
  return access;
}

bool TaskHistory::Entry::standsInFor(const Entry& earlier) const {
  return begin == earlier.begin && rank() == earlier.rank() &&
         like->task->id.tick >= earlier.like->task->id.tick && !earlier.like->starved &&
         sameManner(*like, *earlier.like) && region().covers(earlier.region());
}

void TaskHistory::Index::add(TaskAccess access) {
  Entry entry{access.region.span().begin, access.actor.core, access.actor.epoch};
  const std::vector<Entry>& before = unsorted_.items();
  entry.like = !before.empty() && differsOnlyInPlace(*before.back().like, access)
                   ? before.back().like
                   : std::make_shared<const TaskAccess>(std::move(access));
  unsorted_.add(std::move(entry), [](const Entry& /*repeated*/) {});
}

void TaskHistory::Index::sweep(const Region& region, const std::function<bool(const Entry&)>& erases) {
  for (Entry& added : unsorted_.take()) {
    sorted_.insert(std::move(added), [](const Entry& entry, const Entry& earlier) {
      // The launch's own accesses come last.
      if (entry.isToldApartFrom(earlier)) return Swept::Stop;
      return entry.standsInFor(earlier) ? Swept::Erase : Swept::Keep;
    });
  }
  sorted_.sweep(region, kWholeCrowd, erases);
}

void TaskHistory::LaneHistory::file(TaskAccess access) {
  Index& index = access.mode == Mode::Read ? reads : writes;
  index.add(std::move(access));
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

void TaskHistory::forEachUnordered(const TaskClock& clock, const Region& region, bool readsToo,
                                   const Visitor& visit) {
  for (auto& [lane, history] : lanes_) {
    const Tick known = clock.of(lane);
    if (history.newest <= known) continue;
    history.fileLaunch();
    const auto visitUnordered = [&](const Entry& entry) {
      if (entry.like->task->id.tick > known) visit(entry.expand());
      return false;
    };
    history.writes.sweep(region, std::cref(visitUnordered));
    if (readsToo) history.reads.sweep(region, std::cref(visitUnordered));
  }
}

void TaskHistory::unfoldWrites(const TaskClock& clock, const Region& region) {
  for (auto& [lane, history] : lanes_) {
    if (history.newest <= clock.of(lane)) continue;
    history.fileLaunch();
    std::vector<TaskAccess> parts;
    history.writes.sweep(region, [&](const Entry& entry) {
      // One that has a series is like no other.
      const TaskAccess& write = *entry.like;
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
