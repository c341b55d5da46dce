// Conflicts between tasks: of two streams, of a stream and the host, or of two host threads.
#pragma once

#include "host_analyzer/base/memory_object.h"
#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/finding.h"

namespace npusan::fault {

// A launch, a copy, a free or a step of a collective.
struct Task {
  u32 stream;  // 0 if a host thread does it
  u32 thread;
  u32 device;
  u32 process;
  std::string call;  // or the kernel
  StackId stack;
  bool afterStaleWait = false;  // its stream has waited for an event that an earlier record had left set
};
// Such as "produce on stream 2". It says as much as tells the task from the other.
std::string describeTask(const Task& task, const Task& other);

struct TaskSide {
  const Task& task;
  FindingSite site;
  Mode mode;
};
// The side's site, with its task.
FindingSite siteAgainst(const TaskSide& side, const Task& other);

struct TaskRace {
  static constexpr Kind kKind = Kind::Race;
  const Stacks& stacks;
  const MemoryObject& allocation;
  Range bytes;
  TaskSide later;
  TaskSide earlier;
  // The later has seen a flag from the earlier's launch, which does not vouch for this access.
  bool afterFlag;
  StackId recordedAt;  // an event on the earlier's stream, after its call and before that of the later
};
Finding describe(const TaskRace& fault);

struct EarlyFree {
  static constexpr Kind kKind = Kind::UseAfterFree;
  const Stacks& stacks;
  const MemoryObject& allocation;
  const Task& free;
  TaskSide use;
};
Finding describe(const EarlyFree& fault);

// A tensor ends while another stream than its own may still use it, and the allocator has not been told.
struct UnrecordedUse {
  static constexpr Kind kKind = Kind::UseAfterFree;
  const Stacks& stacks;
  const MemoryObject& tensor;
  u32 ownStream;
  StackId endedAt;
  TaskSide use;
};
Finding describe(const UnrecordedUse& fault);

// The host has stored into pinned memory that a queued copy reads.
struct ChangedSource {
  static constexpr Kind kKind = Kind::Race;
  const MemoryObject& allocation;
  Range bytes;
  std::string_view copy;
  StackId stack;
  std::string_view laterCall;
  StackId laterStack;
};
Finding describe(const ChangedSource& fault);

struct TouchedDestination {
  static constexpr Kind kKind = Kind::Race;
  const MemoryObject& allocation;
  Range bytes;
  std::string_view copy;
  StackId stack;
  StackId accessStack;
};
Finding describe(const TouchedDestination& fault);

}  // namespace npusan::fault
