// Records of code that computes in vector registers. Tags 130 to 139.
#pragma once

#include "recorder/records/cells.h"

namespace npusan {

// What an instruction has put in a register. Values are numbered from the start of their vector function.
using ValueId = u32;
constexpr ValueId kUnsetValue = 0;
// Made from no memory and no unset register. Nothing is recorded of how such a value came about.
constexpr ValueId kConstantValue = 1;

// Brackets a whole vector function, which is one piece of work on pipe V.
struct VectorFunction {
  bool entering;
  NPUSAN_RECORD(130, "vector_function", entering)
};

// The cells of one value depend on those of another. The map leads from `to`, or from `from` if it `spreads`.
struct RegisterFlow {
  ValueId to;
  ValueId from;
  bool spreads;
  CellMap map;
  NPUSAN_RECORD(131, "register_flow", to, from, spreads, map)
};

// Unprimed: an unaligned load whose head is not in its register. Clash: lanes with different values are
// scattered to one address.
NPUSAN_ENUM(TransferFlaw, None, UnknownDistribution, Unprimed, Clash)

// One register's part in a load. The map's places count from the address.
struct RegisterLoad {
  Address address;
  u8 alignment;
  ValueId value;
  u32 variable;  // the register, as the source names it: its distance from the top of the stack
  CellMap map;
  TransferFlaw flaw;
  NPUSAN_RECORD(132, "register_load", address, alignment, value, variable, map, flaw)
};
NPUSAN_RECORD_LIKE(RegisterLoad, RegisterStore, 133, "register_store");

// After an unaligned store, its register holds bytes that have yet to be written, or none.
struct UnalignedTail {
  u32 variable;
  u8 bytes;
  bool dropsEarlier;  // it did not go on where the last store had ended
  NPUSAN_RECORD(134, "unaligned_tail", variable, bytes, dropsEarlier)
};

// The accesses of a vector function form these streams, which run side by side.
NPUSAN_ENUM(AccessStream, VectorLoad, VectorStore, ScalarLoad, ScalarStore)

// Each is a set of streams.
struct MemoryBarrier {
  u8 earlier;
  u8 later;
  NPUSAN_RECORD(135, "memory_barrier", earlier, later)
};

using VectorFunctionRecords =
    TypeList<VectorFunction, RegisterFlow, RegisterLoad, RegisterStore, UnalignedTail, MemoryBarrier>;

}  // namespace npusan
