#include "host_analyzer/checkers/tasks/job.h"

namespace npusan {

void SharedBuffer::spread(const Buffer& from, const Region& region) const {
  for (Buffer* view : views) {
    if (view == &from) continue;
    region.forEachRun([&](Range run) {
      InitChecker::copyOnDevice(*view, view->bounds.begin + (run.begin - from.bounds.begin), from, run);
    });
  }
}

void SharedBuffer::spreadWrites(const Buffer& from) const {
  from.history->forEachAccess(
      [&](const Actor& /*actor*/, Mode mode, AtomicMode /*atomic*/, const Region& region) {
        if (mode != Mode::Read) spread(from, region);
      });
}

void SharedBuffer::forgetValues() {
  valuesKnown = false;
  for (Buffer* view : views) view->values = Definedness(view->bounds, true);
}

void Job::noteRacingRead(StackId stack) {
  ledger.racingReads.insert(stack);
  racingTaskReads_.insert(verdict.stacks.userPart(stack));
}

void Job::finish() {
  verdict.withdrawIf([this](const FindingKey& key, const Finding& finding) {
    if (key.kind == Kind::Deadlock) return starvedKernels_.contains(finding.kernel);
    return key.kind == Kind::UninitializedRead &&
           (racingTaskReads_.contains(key.first) || racingTaskReads_.contains(key.second));
  });
  stuckWaits.report(verdict, collectives);
  collectives.noteMissingRanks();
  if (missesRecords_ && verdict.complete()) {
    verdict.noteGap(
        "the program shares memory or notifies with a process whose records are missing: run each with "
        "--dump, and give the dumps of one run to npusan check");
  }
}

}  // namespace npusan
