// The reads of a job that have met undefined bytes, and the findings that rest on each. What a racing read
// sees depends on the schedule, so it is not also uninitialised, even if the write comes much later.
#pragma once

#include <unordered_map>

#include "host_analyzer/findings/diagnostics/undefined.h"
#include "host_analyzer/shadow/buffer.h"

namespace npusan {

class UndefinedReads {
 public:
  // Whose later write could race with a read.
  enum class Reach : u8 { Launch, Process, Job };

  UndefinedReads();

  // A read that is to be reported.
  OriginId noteUse(Buffer& buffer, Range bytes, StackId stack, TaskId task) {
    return note(buffer, bytes, stack, task, true, fault::Undefinedness::NeverWritten);
  }
  // One that is the first to carry undefined bytes. `describe` gives its fault::UndefinedOrigin, and is
  // called once for each stack, cause, tensor and line of a script that has launched it.
  template <class Describe>
  OriginId noteOrigin(Buffer& buffer, Range bytes, StackId stack, TaskId task, fault::Undefinedness cause,
                      Describe describe, StackId script = kNoStack) {
    const OriginId id = note(buffer, bytes, stack, task, buffer.space != Space::GM, cause);
    if (reads_[id].origin != nullptr) return id;
    const StackId madeAt = buffer.tensor.empty() ? kNoStack : buffer.allocatedAt;
    const auto [known, added] = origins_.try_emplace({stack, cause, script, madeAt, buffer.tensor});
    fault::UndefinedOrigin& origin = known->second;
    if (added) {
      origin = describe();
      origin.tensor = buffer.tensor;
      origin.tensorMadeAt = madeAt;
    }
    reads_[id].origin = &origin;
    return id;
  }
  // The same for an instruction's use of a register, which nothing races with.
  template <class Describe>
  OriginId noteRegister(StackId stack, Describe describe) {
    constexpr auto kCause = fault::Undefinedness::UnsetRegister;
    const auto [known, added] = ofRegisters_.try_emplace(stack, reads_.size());
    if (added) {
      fault::UndefinedOrigin& origin = origins_[{stack, kCause, kNoStack, kNoStack, ""}] = describe();
      reads_.push_back({stack, Reach::Launch, false, kCause, &origin});
    }
    return known->second;
  }
  // On chip, an origin has this bit for as long as its bytes are just as a copy brought them from GM. If they
  // go back there, as the untouched part of an output tile does, then still nothing has written them.
  static constexpr OriginId kAsLoaded = OriginId{1} << 31U;
  void noteLoaded(OriginId origin, Range gm);
  bool wasLoadedFrom(OriginId origin, Range gm) const {
    const auto known = loaded_.find(origin);
    return known != loaded_.end() && known->second.contains(gm);
  }

  // Stands for any read that is known to race as it happens.
  static constexpr OriginId kRacing = 2;
  // The reads of `bytes` by one instruction race, in the tasks of a lane after `after`.
  void excuse(Buffer& buffer, Range bytes, StackId stack, TaskId after);

  bool races(OriginId read) const { return reads_[read].races; }
  StackId stackOf(OriginId origin) const { return reads_[origin].stack; }
  fault::Undefinedness causeOf(OriginId origin) const { return reads_[origin].cause; }
  const fault::UndefinedOrigin& describe(OriginId origin) const;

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
  // Takes back what has turned out to race so far.
  void withdrawRacing();
  // The same, and with `partnerCut` all that another process could race with.
  void finish(bool partnerCut);

 private:
  struct Read {
    StackId stack;
    Reach reach;
    bool races;
    fault::Undefinedness cause = fault::Undefinedness::NeverWritten;
    const fault::UndefinedOrigin* origin = nullptr;  // if it is one
  };

  OriginId note(Buffer& buffer, Range bytes, StackId stack, TaskId task, bool exact,
                fault::Undefinedness cause);
  Reach reachOf(const Suspect& suspect) const {
    return std::max(reads_[suspect.use].reach, reads_[suspect.origin].reach);
  }
  void withdrawIf(const std::function<bool(const Suspect&)>& explained);

  std::vector<Read> reads_;  // by id
  std::map<std::tuple<StackId, fault::Undefinedness, StackId, StackId, std::string>, fault::UndefinedOrigin>
      origins_;
  std::unordered_map<StackId, OriginId> ofRegisters_;
  std::unordered_map<OriginId, Range> loaded_;  // the span of all that each has read
  std::vector<Suspect> suspects_;
};

}  // namespace npusan
