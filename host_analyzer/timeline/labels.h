// The names and arguments that the host's chunks have on a timeline. Collectives and their tasks
// have those that the vendor's profiler, msprof, gives them.
#pragma once

#include "host_analyzer/timeline/trace.h"
#include "host_analyzer/trace/program.h"

namespace npusan::timeline {

// Where a task stands in its stream.
struct TaskPlace {
  u32 stream;
  u64 number;
};

// For the chunks of one process.
class Labels {
 public:
  explicit Labels(Program& program) : program_(&program) {}

  void learn(const Communicator& member) { groups_[member.group] = {member.name, member.ranks}; }

  Label of(const Allocate& allocate) const;
  Label of(const Free& free) const;
  Label of(const HostTransfer& transfer) const;
  Label of(const PoolChange& change) const;
  Label of(const PeerAccess& access) const;
  Label of(const RefusedCall& refusal) const;
  Label of(const SharedMemory& shared) const;
  Label of(const RecordingWindow& window) const;
  Label of(const Communicator& member) const;
  Label of(const Mc2Communicator& member) const;
  Label of(const Stuck& stuck) const;
  Label of(const LaunchBegin& launch, u64 number) const;
  Label of(const TaskRecord& task, TaskPlace place) const;
  Label of(const CcuTask& task) const;
  // The label's name lasts until the next call.
  Label of(const Collective& collective);

  std::string nameOfGroup(u64 group) const { return text(groupOf(group).name); }

 private:
  struct Group {
    u64 name;
    u32 ranks;
  };

  Group groupOf(u64 group) const;
  std::string text(u64 name) const;
  Label label(std::string_view name, const char* category, const HostStack& stack, const Args& args) const {
    return {name, category, program_->stackOf(stack), args};
  }

  Program* program_;
  std::map<u64, Group> groups_;
  std::string operation_;
};

}  // namespace npusan::timeline
