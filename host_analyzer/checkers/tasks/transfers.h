// Checks what moves data outside a kernel: the host's copies and fills, and the steps of collectives.
#pragma once

#include "host_analyzer/checkers/tasks/task_races.h"

namespace npusan {

// A process's memory, as its host sees it.
struct HostView {
  Allocations gm;
  Allocations pinned;
};

// Addresses and sizes in records are not trusted.
inline Range rangeAt(u64 address, u64 size) {
  return Region(static_cast<i64>(address), static_cast<i64>(std::min<u64>(size, Region::kFar))).span();
}

class Transfers {
 public:
  Transfers(Job& job, HostView& memory, UndefinedData& undefined, TaskOrder& order, TaskRaces& races)
      : job_(&job), memory_(&memory), undefined_(&undefined), order_(&order), races_(&races) {}

  void check(const HostTransfer& transfer, StackId stack);
  void check(const Collective& collective, StackId stack);
  void check(const TaskRecord& record, StackId stack);
  void checkArguments(const LaunchBegin& launch, StackId stack);
  void report(const SourceChanged& change, StackId stack, StackId laterStack);
  void report(const DestinationTouched& touch, StackId stack, StackId laterStack);

  // Bytes that something unrecorded has written.
  void define(Range bytes);

 private:
  // The part of an access that lies in a live allocation.
  struct End {
    Buffer* buffer = nullptr;
    Range bytes;
    bool whole = false;
    bool races = false;

    HostRead readBy(const TaskRun& task) const {
      return {*buffer, bytes, task.call, task.stack, task.id, races};
    }
  };

  End touchGm(const std::shared_ptr<TaskRun>& task, u64 address, u64 size, Mode mode, AtomicMode atomic = {});
  void touchPinned(const std::shared_ptr<TaskRun>& task, u64 address, u64 size, Mode mode);
  static void fill(const End& dst, const std::vector<Undefined>& undefined, bool keepsOld);

  Job* job_;
  HostView* memory_;
  UndefinedData* undefined_;
  TaskOrder* order_;
  TaskRaces* races_;
  std::set<u32> excused_;  // streams whose current collective has had its source reported
};

}  // namespace npusan
