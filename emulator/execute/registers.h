// The instructions of vector functions. Each reads all its sources before it writes.
#pragma once

#include "emulator/memory/core.h"
#include "plugin/decode/registers.h"

namespace npusan::model {

// Only vsqz has a result: the bytes that it has packed.
u64 compute(Core& core, const RegisterCompute& in);
void transfer(Core& core, const RegisterTransfer& in);

}  // namespace npusan::model
