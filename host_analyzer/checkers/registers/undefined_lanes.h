// Follows undefined bytes from a vector function's loads, through its registers, to its stores.
#pragma once

#include <unordered_map>

#include "host_analyzer/checkers/kernel/events.h"

namespace npusan {

// It sees a store after InitChecker, which has taken its bytes for defined.
class UndefinedLanes {
 public:
  struct Taint {
    Cells cells;
    OriginId origin;  // of the first that were found
  };
  struct PerCore {
    std::unordered_map<ValueId, Taint> taints;
  };

  explicit UndefinedLanes(const CheckerInputs& inputs)
      : context_(&inputs.context),
        memory_(&inputs.memory),
        undefined_(&inputs.undefined),
        task_(inputs.launch.task->id) {}

  static void on(const Started<VectorFunction>& /*event*/, PerCore& core) {
    if (!core.taints.empty()) core.taints = {};
  }
  void on(const Started<RegisterFlow>& event, PerCore& core) const;
  [[gnu::always_inline]] void on(const MemoryEvent& event, PerCore& core) const {
    const Record* record = event.values.record();
    const bool transfers =
        std::get_if<RegisterLoad>(record) != nullptr || std::get_if<RegisterStore>(record) != nullptr;
    if (transfers && event.actor.pipe == Pipe::V) follow(event, core);
  }

 private:
  void follow(MemoryEvent event, PerCore& core) const;
  void load(const MemoryEvent& event, const RegisterLoad& record, PerCore& core) const;
  void store(const MemoryEvent& event, const RegisterStore& record, const PerCore& core) const;
  std::optional<Taint> taintOf(ValueId value, const Actor& reader, const PerCore& core) const;

  const LaunchContext* context_;
  LaunchMemory* memory_;
  UndefinedData* undefined_;
  TaskId task_;
};

}  // namespace npusan
