// Records about Ascend C's tensors and queues. Tags 8 to 14.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

// Queues and their buffers are known by where the library keeps them, rebased. 0 is none.
using Handle = u32;

// Library: the mstx hook inside a call. Call: the compiler, at a call in the user's code.
// Element: the compiler, at GetValue, SetValue or operator().
NPUSAN_ENUM(Announcer, Library, Call, Element)

// A tensor operand of the call that is about to issue its instructions.
struct TensorOperand {
  bool first;       // of this call
  Address address;  // on the Stack if its buffer is not known
  u64 size;         // bytes on chip; in GM, the element count of the whole tensor, or 0
  Announcer by;
  Handle buffer;
  NPUSAN_RECORD(8, "tensor_operand", first, address, size, by, buffer)
};

// A tensor comes into being.
struct TensorOrigin {
  Address address;
  u64 size;   // bytes, or 0 if it was given none
  u64 count;  // what the operands made from a GlobalTensor will carry as their size
  NPUSAN_RECORD(9, "tensor_origin", address, size, count)
};

// Take comes before DeQue, which Dequeue follows. Untracked is a call on a raw buffer handle.
// Starve is an AllocTensor that has found no free buffer, and would search for ever.
NPUSAN_ENUM(QueueOp, Init, Allocate, Enqueue, Take, Dequeue, Free, Untracked, Starve)

struct QueueEvent {
  QueueOp op;
  Handle queue;
  Handle buffer;
  u32 depth;        // 0 if its tensors do not pass through it
  bool fromVector;  // the vector unit fills its buffers
  NPUSAN_RECORD(10, "queue_event", op, queue, buffer, depth, fromVector)
};

using TensorRecords = TypeList<TensorOperand, TensorOrigin, QueueEvent>;

}  // namespace npusan
