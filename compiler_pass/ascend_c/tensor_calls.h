// Marks the user's calls on Ascend C's tensors and queues, which inlining would otherwise erase.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// Before inlining. False, with a gap and no marks, if the library's tensors have a layout that npusan
// does not know.
bool markTensorCalls(llvm::Module& module, const Options& options);

// After inlining: the library's own descriptions of its tensors add nothing to the marks.
void dropTensorAnnotations(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
