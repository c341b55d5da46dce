#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// Each function asks the model for the running core's copy of the __BLOCK_LOCAL__ variables that it names. A
// global that starts with the address of one gets a copy for each core too.
void lowerPerCoreVariables(llvm::Module& module);

}  // namespace npusan::pass
