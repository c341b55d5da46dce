// The reads of one buffer that have met undefined bytes. A write that comes later may still race with one,
// which is then no uninitialised read.
#pragma once

#include <functional>
#include <map>

#include "host_analyzer/base/region.h"
#include "host_analyzer/order/task_clock.h"
#include "host_analyzer/shadow/definedness.h"

namespace npusan {

class ReadLog {
 public:
  // The id of a read, which is 0 if it is new. `bytes` count from the start of the buffer. If it need not be
  // `exact`, or its instruction has read many places, it stands for all of the instruction's reads in the
  // task. One read has an id for each `cause` of the undefined bytes that it meets.
  OriginId& entryFor(StackId stack, TaskId task, Range bytes, bool exact, u8 cause);
  // Takes out and visits an instruction's reads that meet `bytes`, in the tasks of a lane after `after`.
  void extract(StackId stack, Range bytes, TaskId after, const std::function<void(OriginId)>& visit);

 private:
  static constexpr size_t kMaxExactReads = 4096;

  struct Reads {
    std::map<std::tuple<i64, i64, TaskId>, OriginId> exact;  // by their bytes
    i64 widest = 0;
    std::map<TaskId, OriginId> anywhere;

    void extract(Range bytes, TaskId after, const std::function<void(OriginId)>& visit);
  };

  std::map<std::pair<StackId, u8>, Reads> byStack_;  // and cause
};

}  // namespace npusan
