#pragma once

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// Before inlining: notes which of Ascend C's functions are calls on tensors, and which have a FrameRole.
void rememberLibraryTraits(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
