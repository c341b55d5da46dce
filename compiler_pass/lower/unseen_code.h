// Lets the runtime notice when an instrumented kernel runs code that writes no records. Which code that is
// shows only at run time, as the linker and pointers choose among copies.
//
// Uninstrumented device code says so when it is entered. Other code, such as the host's, cannot: so each
// module lists its device functions, and a call that leaves the module asks whether its callee is listed.
#pragma once

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// For a device side, after inlining and instrumentation.
void watchForUnseenCode(llvm::Module& module, const Options& options);

// A pointer that the host takes to an __aicore__ function leads to the host's own copy.
void nameHostCopies(llvm::Module& module);

}  // namespace npusan::pass
