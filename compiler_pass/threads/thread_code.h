// Finds the code that SIMT threads run, and says in one form what it does.
#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler_pass/ir/passes.h"
#include "recorder/base/reflection.h"

namespace npusan::pass {

// Pure SIMT code has only generic pointers, so its variables in UB come as ordinary ones in a section. This
// gives them UB's address space, before anything else looks at them.
void adoptGenericUb(llvm::Module& module);
bool hasGenericAddress(const llvm::GlobalVariable& variable);

// After inlining, and before instrumentation.
void prepareThreadCode(llvm::Module& module, const Options& options);

// Itself, and the functions that it calls or starts threads in.
llvm::SetVector<llvm::Function*> functionsReachedFrom(llvm::Function& function);

bool hasThreads(const llvm::Function& kernel);
// The most threads that may start in it.
u32 launchBoundsOf(const llvm::Function& function);

}  // namespace npusan::pass
