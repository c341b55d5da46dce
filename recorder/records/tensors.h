// Records about libraries' tensors, tiles, queues and rules. Tags 8 to 14.
#pragma once

#include "recorder/chip/hardware.h"

namespace npusan {

// Queues and their buffers are known by where the library keeps them, rebased. 0 is none.
using Handle = u32;

// Library: the mstx hook inside a call. Call: the compiler, at a call in the user's code.
// Element: the compiler, at GetValue, SetValue or operator(). Tile: the compiler, at one instruction whose
// pointer came from a tile. Scratch: the compiler, where the call takes space that it was not given.
// Pointer, Array: the compiler, at a register's load or store whose pointer came from GetPhyAddr, or an
// array.
// An Array of size 0 says that it is not known where the pointer came from.
NPUSAN_ENUM(Announcer, Library, Call, Element, Tile, Scratch, Pointer, Array)

// A tensor operand of the call that is about to issue its instructions.
struct TensorOperand {
  bool first;       // of this call
  Address address;  // on the Stack if its buffer is not known
  u64 size;         // bytes on chip; in GM, the element count of the whole tensor, or 0
  Announcer by;
  Handle buffer;
  i64 offset;  // of `address` from the tensor or tile that it came from, or 0 if that is not known
  NPUSAN_RECORD(8, "tensor_operand", first, address, size, by, buffer, offset)
};

// A tensor comes into being.
struct TensorOrigin {
  Address address;
  u64 size;   // bytes, or 0 if it was given none
  u64 count;  // what the operands made from a GlobalTensor will carry as their size
  Handle buffer;
  NPUSAN_RECORD(9, "tensor_origin", address, size, count, buffer)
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

// The library sets a buffer aside, for a queue or on its own.
struct BufferCarved {
  Address address;  // on the Stack if its space is not known
  u64 size;
  Handle buffer;
  NPUSAN_RECORD(11, "buffer_carved", address, size, buffer)
};

// WholeBlocks, WholeRepeats: a count of elements is a multiple of `limit`. Issues: the call that has just
// returned has issued an instruction. SizeGiven: a tensor has a size, unless `value` is 1.
// SourceApart, NotInPlace, ScratchApart: operands share the bytes of UB from `limit` up to `value`.
// The others: `value` is at most `limit`.
NPUSAN_ENUM(Rule, WholeBlocks, WholeRepeats, Issues, SizeGiven, SourceApart, NotInPlace, ScratchApart,
            EventId, BufferCount, PoolSize)

// A rule of the library call on top of the stack. It is left out if it plainly holds.
struct RuleInDoubt {
  Rule rule;
  u64 value;
  u64 limit;
  NPUSAN_RECORD(12, "rule_in_doubt", rule, value, limit)

  constexpr bool plainlyHolds() const {
    if (rule == Rule::WholeBlocks || rule == Rule::WholeRepeats) return limit == 0 || value % limit == 0;
    return rule != Rule::Issues && value <= limit;
  }
};

// A conversion has changed a number that reaches an instruction. The next instruction in the records is a
// trial, which did not run: that one with another number in this place.
struct Narrowing {
  i64 given;
  i64 received;
  u8 bits;
  NPUSAN_RECORD(13, "narrowing", given, received, bits)
};

using TensorRecords = TypeList<TensorOperand, TensorOrigin, QueueEvent, BufferCarved, RuleInDoubt, Narrowing>;

}  // namespace npusan
