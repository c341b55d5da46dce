#include "host_analyzer/replay/launch_replay.h"

namespace npusan {

LaunchReplay::LaunchReplay(std::shared_ptr<TaskRun> task, Job& job, TaskRaces& races,
                           Allocations& allocations, UndefinedData& undefined, const AnalysisOptions& options)
    : job_(&job),
      reportsDeadlocks_(options.has(Tool::synccheck)),
      open_(std::move(task), races),
      state_(open_, allocations, undefined, options),
      started_(state_.context.shape.cores()),
      finishedInBlock_(state_.context.shape.blocks) {}

void LaunchReplay::feed(const CoreRecords& chunk) {
  if (chunk.core >= started_.size() || (started_[chunk.core] && !cores_.contains(chunk.core))) {
    throw MalformedData("records come from a core that is not running");
  }
  if (!started_[chunk.core]) cores_.emplace(chunk.core, std::make_unique<CoreReplay>(state_, chunk.core));
  started_[chunk.core] = true;
  lost_ += chunk.lost;
  const bool overlong = cores_.at(chunk.core)->isInOverlongFunction();
  if (overlong && !state_.lostRecords) {
    state_.context.verdict.noteGap(
        fmt::format("a vector function of {} has more than {} MiB of records, so only the bounds of its "
                    "stores were checked",
                    state_.context.kernel, UsedLanes::kMostBytes >> 20U));
  }
  if ((chunk.lost > 0 || chunk.unseenCode || overlong) && !std::exchange(state_.lostRecords, true)) {
    state_.checkers.tell(OutcomeUnknown{});
    open_.races.noteUnseen(*open_.task);
    for (const auto& [index, core] : cores_) core->resume();
  }

  cores_.at(chunk.core)->feed(chunk.records, chunk.returned);
  retireIfFinished(chunk.core);
  for (std::vector<u32> woken; !(woken = state_.crossCore.takeWoken()).empty();) {
    for (const u32 index : woken) {
      if (!cores_.contains(index)) continue;
      cores_.at(index)->resume();
      retireIfFinished(index);
    }
  }
}

void LaunchReplay::retireIfFinished(u32 core) {
  const auto live = cores_.find(core);
  if (!live->second->finished()) return;
  if (!state_.lostRecords) live->second->finish();
  cores_.erase(live);
  const LaunchShape& shape = state_.context.shape;
  if (++finishedInBlock_[shape.blockOf(core)] == shape.groupSize()) state_.memory.retire(shape.blockOf(core));
}

void LaunchReplay::finish(bool abandoned, const Circumstances& circumstances) {
  const LaunchContext& context = state_.context;
  const auto waits = [](const auto& core) { return core.second->waits(); };
  if (cores_.empty() && std::ranges::count(started_, false) == 0) {
    if (!state_.lostRecords) state_.crossCore.finish();
  } else if (state_.trapped) {
    state_.checkers.tell(UnseenWrite{});
  } else {
    if (state_.lostRecords) {
      context.verdict.noteGap(fmt::format("{} did not finish", context.kernel));
    } else if (cores_.empty() || (!abandoned && std::ranges::none_of(cores_, waits))) {
      context.verdict.noteGap(fmt::format("the records of some cores of {} are missing", context.kernel));
    } else {
      explainHang(circumstances);
    }
    state_.checkers.tell(OutcomeUnknown{});
  }
  conclude();
  open_.races.finishLaunch(open_, abandoned);
  // The rival now runs after what it should have run beside.
  if (abandoned && !circumstances.rival.empty()) open_.races.giveUp();
}

void LaunchReplay::explainHang(const Circumstances& circumstances) {
  const LaunchContext& context = state_.context;
  const bool polls = anyPolls(cores_);
  if (polls && circumstances.stopping)
    return context.verdict.noteGap(
        fmt::format("{} was still polling when the program was stopped", context.kernel));
  for (Finding* finding : reportDeadlocks(state_, cores_, started_, circumstances.rival)) {
    if (polls) job_->notePollingDeadlock(finding, *open_.task, circumstances.unsure);
  }
  if (!reportsDeadlocks_)
    context.verdict.noteGap(fmt::format("{} deadlocked; synccheck says where", context.kernel));
}

void LaunchReplay::abandon(bool cut) {
  const auto polled = [](const auto& core) {
    return !core.second->returned() && core.second->lastGmRead().traits.polls;
  };
  if (const auto core = std::ranges::find_if(cores_, polled); core != cores_.end()) {
    const Frame& loop = state_.context.userFrameOf(core->second->lastGmRead());
    state_.context.verdict.noteGap(
        fmt::format("{} did not finish, and last read GM in the polling loop at {}:{}", state_.context.kernel,
                    fileNameOf(loop.file), loop.line));
  }
  if (cut) state_.checkers.tell(OutcomeUnknown{});
  conclude();
  if (!cut) open_.races.link(open_);
}

void LaunchReplay::conclude() {
  state_.checkers.tell(LaunchEnded{});
  if (lost_ == 0) return;
  state_.context.verdict.noteGap(fmt::format(
      "{} of {} did not fit the ring and went unchecked; use --on-full wait or a larger --ring-size",
      counted(lost_, "record"), state_.context.kernel));
}

}  // namespace npusan
