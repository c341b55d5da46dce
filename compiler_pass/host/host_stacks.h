#pragma once

#include <llvm/IR/Module.h>

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// Makes host code keep a list of the call sites that lead to the runtime, so that an allocation
// or a launch has a source stack without an unwinder or a symbolizer.
void recordHostStacks(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
