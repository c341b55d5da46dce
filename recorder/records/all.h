// Every record that a core can write. Freestanding C++17.
#pragma once

#include "recorder/records/moves.h"
#include "recorder/records/scalar.h"
#include "recorder/records/sync.h"
#include "recorder/records/tensors.h"
#include "recorder/records/threads.h"
#include "recorder/records/vector.h"
#include "recorder/records/vector_functions.h"

namespace npusan {

using AllRecords = decltype(ScalarRecords{} + TensorRecords{} + SyncRecords{} + MoveRecords{} +
                            VectorRecords{} + VectorFunctionRecords{} + ThreadRecords{});

}  // namespace npusan
