#include "host_analyzer/checkers/kernel/other_tasks.h"

#include "host_analyzer/checkers/kernel/races.h"

namespace npusan {
namespace {

bool follows(const Viewpoint& view, const TaskAccess& write) {
  return view.knows(write.task->id) ||
         (write.series && unorderedMembers(*write.series, write.task->id, view).empty());
}

// The same for a poll, without a search among all the other cores that have seen the write.
bool hasSeen(const Viewpoint& view, const Actor& poll, const TaskAccess& write) {
  if (view.knows(write.task->id)) return true;
  return write.series && write.series->publication &&
         write.series->publication->otherObservers.contains({view.task, poll.core});
}

// All that is complete once these writes have been seen. A counter may have one from each of many cores.
TaskClock vouchedForBy(std::span<const TaskAccess> writes) {
  TaskClock complete;
  std::map<TaskId, std::map<u32, Clock>> writers;
  for (const TaskAccess& write : writes) {
    complete.join(write.task->pollable->before);
    if (!write.series) continue;
    const Clock& known = write.series->publication->known;
    writers[write.task->id].try_emplace(known.core, known).first->second.join(known);
  }
  for (const auto& [launch, cores] : writers) {
    SharedEpochs::Builder builder;
    for (const auto& [core, known] : cores) builder.add(known);
    const SharedEpochs known = builder.build();
    if (known.tasks() != nullptr) complete.join(*known.tasks());
    complete.raise(launch, known.withoutTasks());
  }
  return complete;
}

// To have been seen, its line must have been written back, unless the model has been too kind.
void noteSeenStore(const Buffer& buffer, const TaskAccess& store, OpenLaunch* running,
                   const TaskAccess& poll) {
  const Series& series = *store.series;
  FlushLog::OfCore& flushes = store.task->pollable->flushes->of(series.actor.core);
  const i64 line = lineAt(series.span.begin);
  if (running != nullptr && !flushes.between(line, series.actor.epoch, ~Epoch{0}))
    running->seenWhileCached.push_back({buffer, store, poll});
  flushes.noteSeenStore(line, series.actor.epoch);
}

}  // namespace

OtherTasksChecker::OtherTasksChecker(const CheckerInputs& inputs)
    : launch_(&inputs.launch), races_(&inputs.launch.races), enabled_(needsHistory(inputs.options)) {}

void OtherTasksChecker::check(MemoryEvent event, PerCore& core) {
  if (!enabled_ || event.clocks == nullptr || event.inSoftSync) return;
  const Actor& actor = event.actor;
  Clock& known = event.clocks->known(actor.queue());
  for (const Touch& touch : event.touches) {
    Buffer& buffer = *touch.buffer;
    if (buffer.space != Space::GM || buffer.image || !canRace(*touch.operand) || !races_->judges(*launch_))
      continue;
    const TaskAccess access{launch_->task, actor, touch.mode(), touch.operand->atomic,
                            touch.region.shifted(-buffer.bounds.begin)};
    if (actor.traits.polls) {
      observe(access, touch, known);
      continue;
    }
    touch.races |= races_->check(buffer, access, &known);
    if (!touch.operand->cached) continue;
    if (core.scalarKnowledge.empty() ||
        core.scalarKnowledge.back().second.others.tasks() != known.others.tasks())
      core.scalarKnowledge.emplace_back(actor.epoch, known);
    if (touch.mode() == Mode::Read && !touch.races) checkInvalidated(access, touch, known, core);
  }
}

void OtherTasksChecker::observe(const TaskAccess& poll, const Touch& touch, Clock& known) {
  const TaskRun& task = *poll.task;
  Buffer& buffer = *touch.buffer;
  if (!races_->followsAllUnseen(task) || (buffer.shared != nullptr && !buffer.shared->valuesKnown))
    return races_->giveUpAtPoll(task, "a task which was not checked may write");
  races_->unfoldWrites(task, buffer, poll.region);
  std::vector<TaskAccess> seen;
  std::vector<OpenLaunch*> writers;
  const Viewpoint view{task.id, races_->knownTo(task), &known};
  races_->forEachUnordered(task, buffer, {poll.region, false, true},
                           [&](const TaskAccess& write, OpenLaunch* running) {
                             if (!write.region.overlap(poll.region) || hasSeen(view, poll.actor, write))
                               return;
                             seen.push_back(write);
                             writers.push_back(running);
                           });
  if (seen.empty()) return;
  races_->link(*launch_);
  for (size_t i = 0; i < seen.size(); ++i) {
    const TaskAccess& write = seen[i];
    if (!write.task->pollable || (write.series && !write.series->publication))
      return races_->giveUpAtPoll(
          task, describeTask(*write.task, task) + " wrote before the polling kernel was loaded");
    if (writers[i] != nullptr) writers[i]->races.link(*writers[i]);
    if (write.series && write.series->cached) noteSeenStore(buffer, write, writers[i], poll);
    if (poll.actor.traits.neverInvalidates)
      races_->reportHazard(fault::Hazard::NotInvalidated, buffer, poll, write,
                           lineAt(poll.region.span().begin));
  }
  learnFrom(seen, poll, known);
  checkSeenStores(poll.actor, known);
}

void OtherTasksChecker::learnFrom(std::span<const TaskAccess> writes, const TaskAccess& poll, Clock& known) {
  const TaskId self = poll.task->id;
  const TaskClock complete = vouchedForBy(writes);
  launch_->learnt.join(complete);
  // A writer may have heard from other cores of this launch.
  known.learn(complete.progressOf(self));
  known.others.join(SharedEpochs::ofTasks(complete));
  for (const TaskAccess& write : writes) {
    if (write.series)
      write.series->publication->otherObservers.try_emplace({self, poll.actor.core}, endOfPoll(poll.actor));
  }
}

// A core that waits for the answer to a flag which is still in its cache may wait for ever.
void OtherTasksChecker::checkSeenStores(const Actor& poll, const Clock& known) {
  const Viewpoint view{launch_->task->id, races_->knownTo(*launch_->task), &known};
  std::erase_if(launch_->seenWhileCached, [&](const OpenLaunch::SeenStore& seen) {
    const Series& store = *seen.store.series;
    if (store.actor.core != poll.core) return false;
    if (launch_->flushes->of(poll.core).between(lineAt(store.span.begin), store.actor.epoch + 1, poll.epoch))
      return true;
    const Moment observer = endOfPoll(seen.poll.actor);
    if (view.reachedBy(seen.poll.task->id, observer.core, observer.queue) < observer.epoch) return false;
    races_->reportHazard(fault::Hazard::NotWrittenBack, seen.allocation, seen.poll, seen.store,
                         lineAt(seen.store.region.span().begin));
    return true;
  });
}

// A kernel starts with an empty cache, so only a write that it did not start after can be missed.
void OtherTasksChecker::checkInvalidated(const TaskAccess& load, const Touch& touch, const Clock& known,
                                         const PerCore& core) {
  Buffer& buffer = *touch.buffer;
  const Viewpoint view{load.task->id, races_->knownTo(*load.task), &known};
  races_->forEachUnordered(
      *load.task, buffer, {load.region, false}, [&](const TaskAccess& write, OpenLaunch* /*running*/) {
        const std::optional<Range> offsets =
            follows(view, write) ? write.region.overlap(load.region) : std::nullopt;
        if (!offsets ||
            !filledBefore(write, load.actor, buffer, lineAt(buffer.bounds.begin + offsets->begin), core))
          return;
        touch.races = true;
        races_->reportHazard(fault::Hazard::NotInvalidated, buffer, load, write, lineAt(offsets->begin));
      });
}

// Whether the core may still hold a copy of the line from a time when it did not follow the write.
bool OtherTasksChecker::filledBefore(const TaskAccess& write, const Actor& load, Buffer& buffer, i64 line,
                                     const PerCore& core) {
  const FlushLog::OfCore& flushes = launch_->flushes->of(load.core);
  const Region wholeLine(line, kCacheLineBytes);
  bool stale = false;
  const auto visit = [&](const Series& earlier) {
    if (!earlier.cached || earlier.actor.core != load.core) return false;
    forEachSharedLine(earlier, wholeLine, [&](u32 member, i64 /*line*/, LineMask /*bytes*/) {
      const Epoch epoch = earlier.epochOf(member);
      const auto later =
          std::ranges::upper_bound(core.scalarKnowledge, epoch, {}, &std::pair<Epoch, Clock>::first);
      const Viewpoint then{launch_->task->id, races_->knownTo(*launch_->task),
                           later != core.scalarKnowledge.begin() ? &std::prev(later)->second : nullptr};
      stale |= !flushes.between(line, epoch, load.epoch) && !follows(then, write);
    });
    return false;
  };
  History& history = launch_->historyOf(buffer);
  history.stopWalking();
  history.reads.sweep(wholeLine, visit);
  history.writes.sweep(wholeLine, visit);
  return stale;
}

}  // namespace npusan
