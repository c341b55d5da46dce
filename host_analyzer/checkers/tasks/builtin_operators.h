// Checks a framework's built-in operators as tasks that read and write their tensors, and follows undefined
// values through them.
#pragma once

#include "host_analyzer/checkers/tasks/transfers.h"
#include "host_analyzer/footprint/tensor_elements.h"

namespace npusan {

class BuiltinOperators {
 public:
  BuiltinOperators(Job& job, Allocations& gm, UndefinedData& undefined, TaskOrder& order, TaskRaces& races)
      : job_(&job), gm_(&gm), undefined_(&undefined), order_(&order), races_(&races) {}

  void check(const BuiltinOperator& builtin, StackId stack);

 private:
  struct Use {
    TensorElements elements;
    Region region;
    Buffer* buffer;
    bool races;
    bool continues;  // the operand before it
  };
  // Counted in elements, and in rising order.
  using Stretches = std::vector<Undefined>;

  std::optional<Use> touch(const std::shared_ptr<TaskRun>& task, const TensorView& view);
  Stretches undefinedIn(const TaskRun& task, const Use& input, OperatorFlow flow);
  Stretches undefinedResults(const TaskRun& task, const std::vector<Use>& inputs, OperatorFlow flow,
                             i64 results);
  static bool noneDefined(std::span<const Use> fromFirstPiece);
  static void store(const Use& output, const Stretches& undefined);

  Job* job_;
  Allocations* gm_;
  UndefinedData* undefined_;
  TaskOrder* order_;
  TaskRaces* races_;
};

}  // namespace npusan
