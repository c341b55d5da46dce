#include "host_analyzer/checkers/tasks/job.h"

namespace npusan {

void SharedBuffer::spread(const Buffer& from, const Region& region) const {
  for (Buffer* view : views) {
    if (view == &from) continue;
    region.forEachRun([&](Range run) {
      UndefinedData::copyOnDevice(*view, view->bounds.begin + (run.begin - from.bounds.begin), from, run);
    });
  }
}

void SharedBuffer::forgetValues() {
  valuesKnown = false;
  for (Buffer* view : views) view->values = Definedness(view->bounds, true);
}

void Job::notePollingDeadlock(Finding* finding, const TaskRun& launch, bool excusable) {
  pollingDeadlocks_.emplace(launch.id,
                            PollingDeadlock{finding, launch.process, excusable, verdict.currentTest});
}

bool Job::excuseDeadlock(TaskId launch) {
  bool excused = false;
  for (auto [entry, end] = pollingDeadlocks_.equal_range(launch); entry != end; ++entry) {
    if (!entry->second.excusable) continue;
    excused = true;
    if (Finding* finding = std::exchange(entry->second.finding, nullptr))
      finding->withdraw(entry->second.test, 1);
  }
  return excused;
}

void Job::finish() {
  const bool partnerCut =
      std::ranges::any_of(cut_, [this](u32 process) { return linked_.contains(process); });
  const auto missesPartner = [&](u32 process) { return partnerCut && linked_.contains(process); };
  undefinedReads.finish(partnerCut);
  for (const auto& [launch, deadlock] : pollingDeadlocks_) {
    const bool doubtful =
        (deadlock.excusable && cut_.contains(deadlock.process)) || missesPartner(deadlock.process);
    if (doubtful && deadlock.finding != nullptr) deadlock.finding->withdraw(deadlock.test, 1);
  }
  verdict.dropUncounted();
  stuckWaits.report(verdict, collectives,
                    [&](u32 process) { return cut_.contains(process) || missesPartner(process); });
  verdict.currentTest = kNoTest;
  collectives.noteMissingRanks();
  if (missesRecords_ && verdict.complete()) {
    verdict.noteMissingPeer(
        "the program shares memory or notifies with a process whose records are missing: run each with "
        "--dump, and give the dumps of one run to npusan check");
  }
}

}  // namespace npusan
