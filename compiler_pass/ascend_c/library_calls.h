// What the vendor's compiler does for certain calls in device code.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// A failed assert prints its message and traps. Runs before instrumentation, which records the trap.
void lowerAsserts(llvm::Module& module);

// libc cannot read device memory or print half, so printf hands typed operands to the runtime.
void lowerPrintf(llvm::Module& module);

// The cube core must clear the Matmul API's message queue before the vector cores may use it.
void clearMatmulWorkspace(llvm::Module& module);

}  // namespace npusan::pass
