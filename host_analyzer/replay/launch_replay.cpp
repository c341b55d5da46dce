#include "host_analyzer/replay/launch_replay.h"

namespace npusan {

LaunchReplay::LaunchReplay(Scene scene, Allocations& allocations, InitChecker& init,
                           const AnalysisOptions& options)
    : state_(std::move(scene), allocations, init, options),
      started_(state_.scene.shape.cores()),
      finishedInBlock_(state_.scene.shape.blocks) {}

void LaunchReplay::feed(const CoreRecords& chunk) {
  if (chunk.core >= started_.size() || (started_[chunk.core] && !cores_.contains(chunk.core))) {
    throw MalformedData("records come from a core that is not running");
  }
  if (!started_[chunk.core]) cores_.emplace(chunk.core, std::make_unique<CoreReplay>(state_, chunk.core));
  started_[chunk.core] = true;
  lost_ += chunk.lost;
  if (chunk.lost > 0 && !std::exchange(state_.lostRecords, true)) {
    state_.init.giveUp();
    state_.init.discard();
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
  const LaunchShape& shape = state_.scene.shape;
  if (++finishedInBlock_[shape.blockOf(core)] == shape.groupSize()) state_.memory.retire(shape.blockOf(core));
}

void LaunchReplay::finish(const LaunchEnd& end) {
  Verdict& verdict = state_.scene.verdict;
  const bool whole = cores_.empty() && std::ranges::count(started_, false) == 0;
  if (whole) {
    if (!state_.lostRecords) state_.crossCore.finish();
  } else {
    if (state_.trapped || state_.lostRecords) {
      if (!state_.trapped) verdict.noteGap(fmt::format("{} did not finish", kernel()));
    } else if (cores_.empty() || (!end.abandoned && std::ranges::none_of(cores_, [](const auto& core) {
                 return core.second->waits();
               }))) {
      verdict.noteGap(fmt::format("the records of some cores of {} are missing", kernel()));
    } else {
      reportDeadlocks(state_, cores_, started_);
      if (!state_.options.has(Tool::synccheck))
        verdict.noteGap(fmt::format("{} deadlocked; synccheck says where", kernel()));
    }
    // What the rest of the kernel would have written is not known.
    if (!state_.trapped) state_.init.discard();
    state_.init.giveUp();
  }
  conclude();
}

void LaunchReplay::conclude() {
  state_.init.commit();
  state_.memory.races().advice().finish();
  if (lost_ == 0) return;
  state_.scene.verdict.noteGap(fmt::format(
      "{} of {} did not fit the ring and went unchecked; use --on-full wait or a larger --ring-size",
      counted(lost_, "record"), kernel()));
}

}  // namespace npusan
