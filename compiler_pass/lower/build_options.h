// What the vendor's compiler does to device code, as far as its options show in a kernel's behaviour. These
// run after inlining, and before instrumentation.
#pragma once

#include <llvm/IR/Module.h>

#include "recorder/base/reflection.h"

namespace npusan::pass {

// Marks where the locals that any compiler must keep on the stack come to more than `bytes`. The host's own
// frames say nothing about the chip's.
void markDeepStacks(llvm::Module& module, u64 bytes);

// Puts a dcci before each scalar access that may reach GM, and another after each store.
void maintainDataCache(llvm::Module& module);

}  // namespace npusan::pass
