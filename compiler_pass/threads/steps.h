// Makes SIMT code run on the CPU model, through the functions of plugin/abi/threads.h.
#pragma once

#include "compiler_pass/ir/polling.h"

namespace npusan::pass {

// In any function, and before the steps of any other.
void lowerThreadStarts(llvm::Module& module);

// In thread code. Positions go on from `position`.
void lowerSteps(llvm::Function& function, llvm::ArrayRef<PollingLoop> pollingLoops, uint32_t& position);

// threadIdx and the like.
void lowerThreadIndices(llvm::Module& module);

}  // namespace npusan::pass
