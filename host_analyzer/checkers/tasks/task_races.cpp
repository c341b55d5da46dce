#include "host_analyzer/checkers/tasks/task_races.h"

#include "host_analyzer/findings/diagnostics/accesses.h"

namespace npusan {
namespace {

bool commute(const TaskAccess& a, const TaskAccess& b) {
  return a.mode == b.mode && a.mode != Mode::Write && a.atomic.type == b.atomic.type &&
         a.atomic.op == b.atomic.op;
}

Range addressesOf(const MemoryObject& buffer, Range offsets) {
  return {buffer.bounds.begin + offsets.begin, buffer.bounds.begin + offsets.end};
}

// An allocation starts on a line.
Range linesAround(Range offsets) {
  constexpr i64 kLine = kCacheLineBytes;
  return {offsets.begin / kLine * kLine, (offsets.end + kLine - 1) / kLine * kLine};
}

// The allocation as each process sees it.
template <class Visitor>
void forEachView(Buffer& buffer, Visitor visit) {
  if (buffer.shared == nullptr) return visit(buffer);
  for (Buffer* view : buffer.shared->views) visit(*view);
}

template <class Visitor>
void forEachOtherLaunch(const TaskRun& task, Buffer& buffer, Visitor visit) {
  forEachView(buffer, [&](const Buffer& view) {
    for (History* history = view.history.get(); history != nullptr; history = history->next.get()) {
      if (history->launch->task.get() == &task || !history->launch->ordered) continue;
      history->stopWalking();
      visit(*history, view);
    }
  });
}

// Nothing if the access is known to be complete.
std::optional<Region> unorderedPart(const TaskAccess& earlier, const Viewpoint& view) {
  if (view.knows(earlier.task->id)) return std::nullopt;
  if (!earlier.series) return earlier.region;
  const Range members = unorderedMembers(*earlier.series, earlier.task->id, view);
  if (members.empty()) return std::nullopt;
  return earlier.series->members(members.begin, members.end).shifted(-earlier.base());
}

fault::TaskSide sideOf(const TaskAccess& access, const MemoryObject& buffer) {
  const TaskRun& task = *access.task;
  FindingSite site = task.launch
                         ? task.launch->withLaunch(task.launch->siteOf(access.actor, nounOf(access.mode)))
                         : hostSite(nounOf(access.mode), task.call, task.stack);
  site.bytes = addressesOf(buffer, access.region.span());
  return {task, site, access.mode};
}

// A kernel's stack goes on into the line that launched it.
StackId wholeStackOf(Stacks& stacks, const TaskAccess& access) {
  return stacks.concatenate(access.task->stack, access.actor.stack);
}

void reportReach(const Buffer& buffer, const TaskAccess& access) {
  const TaskRun& task = *access.task;
  task.launch->report(access.actor, [&] {
    return fault::OtherDevicesMemory{sideOf(access, buffer).site, access.mode, buffer, task.device,
                                     buffer.device};
  });
}

}  // namespace

void TaskRaces::giveUpAtPoll(const TaskRun& poller, std::string_view writer) {
  giveUp();
  job_->verdict.noteGap(fmt::format(
      "{} polls for GM that {}; races between tasks were not checked from there on", poller.call, writer));
}

TaskHistory& TaskRaces::historyOf(Buffer& buffer) {
  if (!buffer.tasks) buffer.tasks = std::make_shared<TaskHistory>();
  forgetSettled(*buffer.tasks);
  return *buffer.tasks;
}

void TaskRaces::forgetSettled(TaskHistory& history) const {
  if (const TaskClock* settled = order_->settled()) history.forget(*settled);
}

void TaskRaces::forEachUnordered(const TaskRun& task, Buffer& buffer, const Search& search,
                                 const Visitor& visit) const {
  if (buffer.tasks) {
    buffer.tasks->forEachUnordered(knownTo(task), search.offsets, search.readsToo,
                                   [&visit](const TaskAccess& access) { visit(access, nullptr); });
  }
  forEachOtherLaunch(task, buffer, [&](History& history, const Buffer& view) {
    if (!search.allLaunches && !history.launch->linked) return;
    const auto visitSeries = [&](const Series& series) {
      visit(TaskAccess::of(history.launch->task, series, view.bounds.begin), history.launch);
      return false;
    };
    const Region addresses = search.offsets.shifted(view.bounds.begin);
    history.writes.sweep(addresses, visitSeries);
    if (search.readsToo) history.reads.sweep(addresses, visitSeries);
  });
}

void TaskRaces::unfoldWrites(const TaskRun& task, Buffer& buffer, const Region& offsets) const {
  if (buffer.tasks) buffer.tasks->unfoldWrites(knownTo(task), offsets);
  forEachOtherLaunch(task, buffer, [&offsets](History& history, const Buffer& view) {
    history.unfoldWrites(offsets.shifted(view.bounds.begin), false);
  });
}

bool TaskRaces::access(const std::shared_ptr<TaskRun>& task, Buffer& buffer, const Region& bytes, Mode mode,
                       AtomicMode atomic) {
  if (!ordered_) return false;
  TaskAccess access{task, {}, mode, atomic, bytes.shifted(-buffer.bounds.begin)};
  if (buffer.ended && !buffer.ended->allows(task->stream)) reportUnrecordedUse(buffer, access);
  const bool races = check(buffer, access);
  const bool settledAtOnce = task->stream == 0 && order_->settled() != nullptr && buffer.shared == nullptr;
  if (!settledAtOnce) historyOf(buffer).add(std::move(access));
  return races;
}

// For a launch, whose own history is one of the buffer's.
bool TaskRaces::mayConflict(const TaskRun& task, const Buffer& buffer) const {
  if (buffer.image || buffer.freed) return false;
  return buffer.shared != nullptr || buffer.history->next ||
         (buffer.tasks && !buffer.tasks->allKnownTo(knownTo(task)));
}

void TaskRaces::link(OpenLaunch& launch) {
  if (std::exchange(launch.linked, true)) return;
  const auto forEachAccess = [&](auto visit) {
    for (Buffer* buffer : launch.touched()) {
      if (!judges(launch) || !mayConflict(*launch.task, *buffer)) continue;
      launch.historyOf(*buffer).forEachSeries([&](const Series& series) {
        visit(*buffer, TaskAccess::of(launch.task, series, buffer->bounds.begin));
      });
    }
  };
  // A flag that came too late explains the races on the data before it.
  if (job_->anyPollingDeadlock())
    forEachAccess(
        [this](const Buffer& buffer, const TaskAccess& access) { findStarvedPolls(buffer, access); });
  forEachAccess([this](Buffer& buffer, const TaskAccess& access) { check(buffer, access); });
}

void TaskRaces::finishLaunch(OpenLaunch& launch, bool abandoned) {
  link(launch);
  order_->finishLaunch(*launch.task, launch.learnt);
  for (const auto& previous : std::exchange(ofLastLaunch_, {})) {
    if (const std::shared_ptr<TaskHistory> history = previous.lock()) {
      forgetSettled(*history);
      history->fileLaunches();
    }
  }
  for (auto& [buffer, accesses] : launch.dropHistories()) {
    if (!judges(launch) || buffer->image || buffer->freed) continue;
    const i64 base = buffer->bounds.begin;
    const bool reaches = canReach(*launch.task, *buffer);
    if (!reaches)
      accesses->forEachSeries(
          [&](const Series& series) { reportReach(*buffer, TaskAccess::of(launch.task, series, base)); });
    bool unrecorded = buffer->ended && !buffer->ended->allows(launch.task->stream);
    if (unrecorded)
      accesses->forEachSeries([&](const Series& series) {
        if (std::exchange(unrecorded, false))
          reportUnrecordedUse(*buffer, TaskAccess::of(launch.task, series, base));
      });
    TaskHistory& history = historyOf(*buffer);
    for (const History::Poll& poll : accesses->polls) {
      TaskAccess access{launch.task, poll.actor, Mode::Read, {}, Region(poll.begin - base, poll.size()),
                        nullptr,     abandoned};
      if (!reaches) reportReach(*buffer, access);
      history.add(std::move(access));
    }
    history.add(launch.task, std::move(accesses), base);
    ofLastLaunch_.push_back(buffer->tasks);
  }
}

// What follows an abandoned poll would have hung behind it, or have been ordered by it.
void TaskRaces::findStarvedPolls(const Buffer& buffer, const TaskAccess& write) {
  if (write.mode == Mode::Read || !buffer.tasks) return;
  buffer.tasks->forEachUnordered(knownTo(*write.task), write.region, true, [&](const TaskAccess& poll) {
    if (!poll.starved || !poll.region.overlap(write.region)) return;
    giveUp();
    if (job_->excuseDeadlock(poll.task->id))
      giveUpAtPoll(*poll.task,
                   describeTask(*write.task, *poll.task) + " writes only after it had been given up");
  });
}

bool TaskRaces::check(Buffer& buffer, const TaskAccess& access, const Clock* clock) {
  if (job_->anyPollingDeadlock()) findStarvedPolls(buffer, access);
  if (!ordered_) return false;
  const Viewpoint view{access.task->id, knownTo(*access.task), clock};
  bool races = false;
  const bool writes = access.mode != Mode::Read;
  forEachUnordered(*access.task, buffer, {writes ? linesOf(access.region) : access.region, writes},
                   [&](const TaskAccess& earlier, OpenLaunch* /*running*/) {
                     if (!earlier.polls() && !commute(access, earlier))
                       races |= compare(buffer, access, earlier, view);
                   });
  return races;
}

bool TaskRaces::compare(Buffer& buffer, const TaskAccess& access, const TaskAccess& earlier,
                        const Viewpoint& view) {
  const std::optional<Region> unordered = unorderedPart(earlier, view);
  const std::optional<Range> offsets = unordered ? unordered->overlap(access.region) : std::nullopt;
  if (unordered && !offsets) checkSharedLines(buffer, access, earlier, *unordered);
  if (!offsets) return checkWrittenBack(buffer, access, earlier, view);
  excuseReads(buffer, access, access.task->id.tick - 1, earlier);
  excuseReads(buffer, earlier, view.of(earlier.task->id.lane), access);
  if (access.actor.traits.unchecked || earlier.actor.traits.unchecked) return true;
  Stacks& stacks = job_->verdict.stacks;
  job_->verdict.add({Kind::Race, wholeStackOf(stacks, access), wholeStackOf(stacks, earlier)}, [&] {
    const bool afterFlag = earlier.series && view.hasHeardOf(earlier.task->id);
    return describe(fault::TaskRace{stacks, buffer, addressesOf(buffer, *offsets), sideOf(access, buffer),
                                    sideOf(earlier, buffer), afterFlag,
                                    order_->recordBetween(*earlier.task, *access.task)});
  });
  return true;
}

// A scalar store is written back with its whole line, which undoes another task's write to the rest.
void TaskRaces::checkSharedLines(const Buffer& buffer, const TaskAccess& write, const TaskAccess& earlier,
                                 const Region& unordered) const {
  if (write.mode == Mode::Read || earlier.mode == Mode::Read || (!write.cached && !earlier.cached)) return;
  const Region& other = write.cached ? unordered : write.region;
  std::optional<Range> shared;
  (write.cached ? write.region : unordered).forEachRun([&](Range run) {
    const Range lines = linesAround(run);
    if (!shared) shared = other.overlap(Region(lines.begin, lines.size()));
  });
  if (shared) reportHazard(fault::Hazard::FalseSharing, buffer, write, earlier, linesAround(*shared).begin);
}

// A flag vouches for a scalar store only with a dcci between the two. The end of its kernel needs none.
bool TaskRaces::checkWrittenBack(const Buffer& buffer, const TaskAccess& access, const TaskAccess& store,
                                 const Viewpoint& view) const {
  if (!store.series || !store.series->cached || store.mode == Mode::Read || view.knows(store.task->id))
    return false;
  const Series& stores = *store.series;
  const Epoch known = view.reachedBy(store.task->id, stores.actor.core, queueOf(Pipe::S));
  const FlushLog::OfCore& flushes = store.task->pollable->flushes->of(stores.actor.core);
  std::optional<i64> dirty;
  forEachSharedLine(stores, access.region.shifted(store.base()), [&](u32 member, i64 line, LineMask bytes) {
    const Epoch epoch = stores.epochOf(member);
    if (!dirty && epoch <= known && (bytes & bytesInLine(stores.member(member), line)) != 0 &&
        !flushes.between(line, epoch, known))
      dirty = line - store.base();
  });
  if (dirty) reportHazard(fault::Hazard::NotWrittenBack, buffer, access, store, *dirty);
  return dirty.has_value();
}

void TaskRaces::reportHazard(fault::Hazard hazard, const MemoryObject& buffer, const TaskAccess& access,
                             const TaskAccess& write, i64 lineOffset) const {
  if (access.actor.traits.unchecked || write.actor.traits.unchecked) return;
  Stacks& stacks = job_->verdict.stacks;
  job_->verdict.add({Kind::CacheHazard, wholeStackOf(stacks, access), wholeStackOf(stacks, write)}, [&] {
    Finding finding = describe(fault::CacheHazard{
        hazard, stacks, buffer, buffer.bounds.begin + lineOffset,
        siteAgainst(sideOf(access, buffer), *write.task), access.mode,
        siteAgainst(sideOf(write, buffer), *access.task), describeTask(*write.task, *access.task)});
    finding.kernel = (access.task->launch ? access : write).task->call;
    return finding;
  });
}

void TaskRaces::excuseReads(Buffer& buffer, const TaskAccess& read, Tick after,
                            const TaskAccess& write) const {
  if (read.mode == Mode::Write) return;
  forEachView(buffer, [&](Buffer& view) {
    job_->undefinedReads.excuse(view, addressesOf(view, write.region.span()), read.ownStack(),
                                {read.task->id.lane, after});
  });
}

void TaskRaces::setPeerAccess(const PeerAccess& change) {
  if (change.enabled) {
    peers_.emplace(change.device, change.peer);
  } else {
    peers_.erase({change.device, change.peer});
  }
}

// One call opens one direction: from the current device to the peer.
bool TaskRaces::canReach(const TaskRun& launch, const Buffer& buffer) const {
  return buffer.device == launch.device || buffer.shared != nullptr ||
         peers_.contains({launch.device, buffer.device});
}

void TaskRaces::free(const TaskRun& task, Buffer& buffer) {
  if (!ordered_) return;
  const Viewpoint view{task.id, knownTo(task)};
  std::optional<TaskAccess> last;
  forEachUnordered(task, buffer, {Region(0, buffer.bounds.size()), true, true},
                   [&](const TaskAccess& use, OpenLaunch* /*running*/) {
                     // Closing an import ends only this process's right to it.
                     if (use.starved || use.actor.traits.unchecked ||
                         (buffer.imported && use.task->process != task.process))
                       return;
                     if (buffer.ended && buffer.ended->allows(use.task->stream)) return;
                     // Only the first turn of a poll is kept, so any later flag from its launch is taken to
                     // follow it.
                     if (use.polls() && view.hasHeardOf(use.task->id)) return;
                     if (unorderedPart(use, view) && (!last || use.task->id.tick > last->task->id.tick))
                       last = use;
                   });
  if (!last) return;
  if (buffer.ended) return reportUnrecordedUse(buffer, *last);
  Stacks& stacks = job_->verdict.stacks;
  job_->verdict.add({Kind::UseAfterFree, wholeStackOf(stacks, *last), task.stack},
                    [&] { return describe(fault::EarlyFree{stacks, buffer, task, sideOf(*last, buffer)}); });
}

void TaskRaces::reportUnrecordedUse(const Buffer& tensor, const TaskAccess& use) const {
  if (use.actor.traits.unchecked) return;
  Stacks& stacks = job_->verdict.stacks;
  const EndedTensor& end = *tensor.ended;
  // One launch is one cause, through whichever of its instructions and tensors.
  job_->verdict.add({Kind::UseAfterFree, use.task->stack, end.stack}, [&] {
    return describe(fault::UnrecordedUse{stacks, tensor, end.ownStream, end.stack, sideOf(use, tensor)});
  });
}

}  // namespace npusan
