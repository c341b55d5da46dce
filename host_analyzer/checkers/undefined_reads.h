// The reads of a job that have met undefined bytes, and the findings that rest on each. What a racing read
// sees depends on the schedule, so it is not also uninitialised, even if the write comes much later.
#pragma once

#include <unordered_map>

#include "host_analyzer/findings/verdict.h"
#include "host_analyzer/shadow/buffer.h"

namespace npusan {

class UndefinedReads {
 public:
  // Whose later write could race with a read.
  enum class Reach : u8 { Launch, Process, Job };

  // A read that is to be reported.
  OriginId noteUse(Buffer& buffer, Range bytes, StackId stack, TaskId task) {
    return note(buffer, bytes, stack, task, true);
  }
  // One that carries bytes on which nothing has written. `site` is called once for each stack.
  template <class MakeSite>
  OriginId noteOrigin(Buffer& buffer, Range bytes, StackId stack, TaskId task, MakeSite site) {
    const OriginId id = note(buffer, bytes, stack, task, buffer.space != Space::GM);
    if (!sites_.contains(stack)) sites_.emplace(stack, site());
    return id;
  }
  // Stands for any read that is known to race as it happens.
  static constexpr OriginId kRacing = 1;
  // The reads of `bytes` by one instruction race, in the tasks of a lane after `after`.
  void excuse(Buffer& buffer, Range bytes, StackId stack, TaskId after);

  bool races(OriginId read) const { return reads_[read].races; }
  StackId stackOf(OriginId origin) const { return reads_[origin].stack; }
  // Null for kNeverWritten.
  const FindingSite* siteOf(OriginId origin) const {
    return origin != kNeverWritten ? &sites_.at(stackOf(origin)) : nullptr;
  }

  // Occurrences of a finding that stand only as long as neither read races.
  struct Suspect {
    Finding* finding;
    u64 count;
    OriginId use;
    OriginId origin;
    u32 process;
    TaskId task;
    TestId test = kNoTest;  // set by noteSuspect
  };
  void noteSuspect(const Suspect& suspect);

  // The records of a process stop early. What they lack could race with any task that is not `settled`.
  void withdrawUnsettled(u32 process, const std::function<bool(TaskId)>& settled);
  // Takes back what has turned out to race, and with `partnerCut` all that another process could race with.
  void finish(bool partnerCut);

 private:
  struct Read {
    StackId stack;
    Reach reach;
    bool races;
  };

  OriginId note(Buffer& buffer, Range bytes, StackId stack, TaskId task, bool exact);
  Reach reachOf(const Suspect& suspect) const {
    return std::max(reads_[suspect.use].reach, reads_[suspect.origin].reach);
  }
  void withdrawIf(const std::function<bool(const Suspect&)>& explained);

  std::vector<Read> reads_{{kNoStack, Reach::Launch, false}, {kNoStack, Reach::Launch, true}};  // by id
  std::unordered_map<StackId, FindingSite> sites_;
  std::vector<Suspect> suspects_;
};

}  // namespace npusan
