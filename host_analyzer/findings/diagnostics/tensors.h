// Faults in the use of a library's tensors and queues.
#pragma once

#include "host_analyzer/base/mode.h"
#include "host_analyzer/findings/finding.h"
#include "recorder/records/tensors.h"

namespace npusan::fault {

// Where a queue's buffer is in its life.
enum class Phase : u8 { Held, Queued, Free };

struct TensorLife {
  const Stacks& stacks;
  StackId allocatedAt;
  Phase phase;
  StackId since;  // the call that began this phase
};

// "tensor x" or "tile x". Empty if the line does not show the variable.
std::string nameOfTensorMadeAt(const Frame& frame);

// An access past the tensor, or to one that is queued or freed.
struct TensorMisuse {
  Kind kind;
  FindingSite site;
  Mode mode;
  Space space;
  Range bounds;
  TensorLife life;
  bool tile;
  bool cutByBuffer;  // the bounds end with its buffer, and it claims more
  bool intoFreeSpace;
  bool array;
};
Finding describe(const TensorMisuse& fault);

// EnQue or FreeTensor of a buffer that is not held.
struct BufferNotHeld {
  QueueOp op;
  std::string core;
  StackId stack;
  TensorLife life;
};
Finding describe(const BufferNotHeld& fault);
Kind kindOfNotHeld(QueueOp op, Phase phase);

// DeQue of an empty queue, or EnQue to a full one.
struct QueueLength {
  static constexpr Kind kKind = Kind::InvalidOperand;
  QueueOp op;
  std::string core;
  StackId stack;
  u32 depth;
  Frame call;
};
Finding describe(const QueueLength& fault);

struct QueueStarved {
  static constexpr Kind kKind = Kind::Deadlock;
  std::string core;
  StackId stack;
  StackId earlierAllocation;
  Frame call;
};
Finding describe(const QueueStarved& fault);

}  // namespace npusan::fault
