#include "host_analyzer/checkers/kernel/other_tasks.h"

#include "host_analyzer/checkers/kernel/races.h"

namespace npusan {
namespace {

bool follows(const Viewpoint& view, const TaskAccess& write) {
  return view.knows(write.task->id) ||
         (write.series && unorderedMembers(*write.series, write.task->id, view).empty());
}

// All that is complete once a write has been seen.
TaskClock vouchedForBy(const TaskAccess& write) {
  TaskClock complete = write.task->pollable->before;
  if (!write.series) return complete;
  const SharedEpochs known = write.series->publication->known.publish();
  if (known.tasks() != nullptr) complete.join(*known.tasks());
  complete.raise(write.task->id, known.withoutTasks());
  return complete;
}

}  // namespace

OtherTasksChecker::OtherTasksChecker(const CheckerInputs& inputs)
    : launch_(&inputs.launch), races_(&inputs.launch.races), enabled_(needsHistory(inputs.options)) {}

void OtherTasksChecker::check(const MemoryEvent& event, PerCore& core) {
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
  std::vector<std::pair<TaskAccess, OpenLaunch*>> seen;
  const Viewpoint view{task.id, races_->knownTo(task), &known};
  races_->forEachUnordered(task, buffer, {poll.region.span(), false, true},
                           [&](const TaskAccess& write, OpenLaunch* running) {
                             if (write.region.overlap(poll.region) && !follows(view, write))
                               seen.emplace_back(write, running);
                           });
  for (const auto& [write, running] : seen) {
    if (!write.task->pollable || (write.series && !write.series->publication))
      return races_->giveUpAtPoll(
          task, describeTask(*write.task, task) + " wrote before the polling kernel was loaded");
    races_->link(*launch_);
    if (running != nullptr) running->races.link(*running);
    learnFrom(write, poll, known);
    if (poll.actor.traits.neverInvalidates)
      races_->reportHazard(fault::Hazard::NotInvalidated, buffer, poll, write,
                           lineAt(poll.region.span().begin));
  }
}

void OtherTasksChecker::learnFrom(const TaskAccess& write, const TaskAccess& poll, Clock& known) {
  const TaskId self = poll.task->id;
  const TaskClock complete = vouchedForBy(write);
  launch_->learnt.join(complete);
  // The writer may have heard from other cores of this launch.
  known.learn(complete.progressOf(self));
  known.others.join(SharedEpochs::ofTasks(complete));
  if (!write.series) return;
  const Actor& writer = write.series->actor;
  if (write.series->cached)
    write.task->pollable->flushes->of(writer.core)
        .noteSeenStore(lineAt(write.series->span.begin), writer.epoch);
  write.series->publication->otherObservers.emplace_back(self, endOfPoll(poll.actor));
}

// A kernel starts with an empty cache, so only a write that it did not start after can be missed.
void OtherTasksChecker::checkInvalidated(const TaskAccess& load, const Touch& touch, const Clock& known,
                                         const PerCore& core) {
  Buffer& buffer = *touch.buffer;
  const Viewpoint view{load.task->id, races_->knownTo(*load.task), &known};
  races_->forEachUnordered(
      *load.task, buffer, {load.region.span(), false}, [&](const TaskAccess& write, OpenLaunch* /*running*/) {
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
  history.reads.sweep(wholeLine.span(), visit);
  history.writes.sweep(wholeLine.span(), visit);
  return stale;
}

}  // namespace npusan
