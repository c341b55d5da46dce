#pragma once

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// The host cannot run an AI Core's assembly. The few statements that the library uses are modelled, and any
// other makes the check incomplete when it is reached.
void lowerAssembly(llvm::Function& function, const Options& options);

}  // namespace npusan::pass
