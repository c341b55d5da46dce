#include "host_analyzer/checkers/undefined_reads.h"

namespace npusan {
namespace {

Range offsetsIn(const Buffer& buffer, Range bytes) {
  return {bytes.begin - buffer.bounds.begin, bytes.end - buffer.bounds.begin};
}

}  // namespace

UndefinedReads::UndefinedReads() : reads_(kRacing + 1, {kNoStack, Reach::Launch, false}) {
  reads_[kLeftOver].cause = fault::Undefinedness::LeftOver;
  reads_[kRacing].races = true;
}

OriginId UndefinedReads::note(Buffer& buffer, Range bytes, StackId stack, TaskId task, bool exact,
                              fault::Undefinedness cause) {
  if (!buffer.undefinedReads) buffer.undefinedReads = std::make_unique<ReadLog>();
  OriginId& id =
      buffer.undefinedReads->entryFor(stack, task, offsetsIn(buffer, bytes), exact, static_cast<u8>(cause));
  if (id == kNeverWritten) {
    id = reads_.size();
    reads_.push_back({stack,
                      buffer.space != Space::GM  ? Reach::Launch
                      : buffer.shared != nullptr ? Reach::Job
                                                 : Reach::Process,
                      false, cause});
  }
  return id;
}

const fault::UndefinedOrigin& UndefinedReads::describe(OriginId origin) const {
  static const std::array<fault::UndefinedOrigin, 2> kUnread = {
      {{fault::Undefinedness::NeverWritten}, {fault::Undefinedness::LeftOver}}};
  return isUnread(origin) ? kUnread[origin] : *reads_[origin].origin;
}

void UndefinedReads::noteLoaded(OriginId origin, Range gm) {
  Range& span = loaded_.try_emplace(origin, gm).first->second;
  span = {std::min(span.begin, gm.begin), std::max(span.end, gm.end)};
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

void UndefinedReads::withdrawRacing() {
  withdrawIf([this](const Suspect& suspect) { return races(suspect.use) || races(suspect.origin); });
}

void UndefinedReads::finish(bool partnerCut) {
  withdrawRacing();
  if (partnerCut) withdrawIf([this](const Suspect& suspect) { return reachOf(suspect) == Reach::Job; });
  suspects_.clear();
}

}  // namespace npusan
