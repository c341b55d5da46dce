#include "host_analyzer/checkers/undefined_reads.h"

namespace npusan {
namespace {

Range offsetsIn(const Buffer& buffer, Range bytes) {
  return {bytes.begin - buffer.bounds.begin, bytes.end - buffer.bounds.begin};
}

}  // namespace

OriginId UndefinedReads::note(Buffer& buffer, Range bytes, StackId stack, TaskId task, bool exact) {
  if (!buffer.undefinedReads) buffer.undefinedReads = std::make_unique<ReadLog>();
  OriginId& id = buffer.undefinedReads->entryFor(stack, task, offsetsIn(buffer, bytes), exact);
  if (id == kNeverWritten) {
    id = reads_.size();
    reads_.push_back({stack,
                      buffer.space != Space::GM  ? Reach::Launch
                      : buffer.shared != nullptr ? Reach::Job
                                                 : Reach::Process,
                      false});
  }
  return id;
}

void UndefinedReads::excuse(Buffer& buffer, Range bytes, StackId stack, TaskId after) {
  if (buffer.undefinedReads)
    buffer.undefinedReads->extract(stack, offsetsIn(buffer, bytes), after,
                                   [this](OriginId read) { reads_[read].races = true; });
}

void UndefinedReads::noteSuspect(const Suspect& suspect) {
  if (suspect.finding != nullptr) suspects_.emplace_back(suspect).test = suspect.finding->tests.latest();
}

void UndefinedReads::withdrawIf(const std::function<bool(const Suspect&)>& explained) {
  std::erase_if(suspects_, [&explained](const Suspect& suspect) {
    const bool withdrawn = explained(suspect);
    if (withdrawn) suspect.finding->withdraw(suspect.test, suspect.count);
    return withdrawn;
  });
}

void UndefinedReads::withdrawUnsettled(u32 process, const std::function<bool(TaskId)>& settled) {
  withdrawIf([&](const Suspect& suspect) {
    return suspect.process == process && reachOf(suspect) != Reach::Launch && !settled(suspect.task);
  });
}

void UndefinedReads::finish(bool partnerCut) {
  withdrawIf([&](const Suspect& suspect) {
    return races(suspect.use) || races(suspect.origin) || (partnerCut && reachOf(suspect) == Reach::Job);
  });
  suspects_.clear();
}

}  // namespace npusan
