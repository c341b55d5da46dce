// Blocks may run on several host threads at once, so what they share outside GM has to pass through the
// model.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// Marks the writes of ordinary globals, and the calls of code that may do anything. Before accesses are
// redirected.
void markSharedEffects(llvm::Function& function);

}  // namespace npusan::pass
