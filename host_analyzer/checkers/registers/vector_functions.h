// Races inside a vector function, and unaligned stores that it leaves unfinished.
#pragma once

#include <map>

#include "host_analyzer/checkers/kernel/races.h"
#include "host_analyzer/checkers/registers/function_order.h"

namespace npusan {

class VectorFunctionChecker {
 public:
  struct PerCore {
    bool inside = false;
    StackId start = kNoStack;
    FunctionOrder order;
    std::map<u32, Actor> unfinished;  // the latest store, by the register that holds its tail
  };

  explicit VectorFunctionChecker(const CheckerInputs& inputs)
      : context_(&inputs.context),
        undefinedReads_(&inputs.undefined.reads()),
        task_(inputs.launch.task->id),
        seeksRaces_(needsHistory(inputs.options)) {}

  void on(const Started<VectorFunction>& event, PerCore& core) const;
  static void on(const Started<RegisterFlow>& event, PerCore& core) { core.order.add(event.record); }
  static void on(const Started<MemoryBarrier>& event, PerCore& core) { core.order.add(event.record); }
  void on(const Started<UnalignedTail>& event, PerCore& core) const;
  [[gnu::always_inline]] void on(const MemoryEvent& event, PerCore& core) const {
    if (core.inside) [[unlikely]]
      check(event, core);
  }

 private:
  void reportLostTail(const Actor& store) const;
  void check(MemoryEvent event, PerCore& core) const;
  void report(const FunctionOrder::Access& access, const Touch& touch,
              const FunctionOrder::Conflict& conflict, StackId start) const;

  const LaunchContext* context_;
  UndefinedReads* undefinedReads_;
  TaskId task_;
  bool seeksRaces_;
};

}  // namespace npusan
