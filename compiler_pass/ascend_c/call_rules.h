// What the pages of Ascend C's calls ask of their arguments, where the instructions alone do not show it.
#pragma once

#include <llvm/IR/Instructions.h>

#include "compiler_pass/ascend_c/signature.h"

namespace npusan::pass {

// Marks a call from the user's code of a function that takes tensors.
void markCallRules(llvm::CallInst& call, const Signature& callee);

}  // namespace npusan::pass
