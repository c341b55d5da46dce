// Every record that a core can write. Freestanding C++17.
#pragma once

#include "recorder/records/moves.h"
#include "recorder/records/scalar.h"
#include "recorder/records/sync.h"
#include "recorder/records/vector.h"

namespace npusan {

using AllRecords = decltype(ScalarRecords{} + SyncRecords{} + MoveRecords{} + VectorRecords{});

// What every record starts with.
struct RecordHead {
  u64 pc;      // a site id from the compiler pass, or a machine address from a probe
  u16 opcode;  // an index into the dump's list of instructions
  NPUSAN_FIELDS(pc, opcode)
};

}  // namespace npusan
