// Integers that lose bits in a C++ conversion on their way to an instruction, whose field has 8 or 16.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// Before inlining, which would fold the conversion of a constant, and while values have Clang's names.
void tagNarrowings(llvm::Function& function);
// During inlining: a conversion that is known to lose nothing must not keep dead branches alive.
void foldLosslessNarrowings(llvm::Function& function);
// After inlining. Where bits were lost, the instruction is preceded by a record of that, and by one of
// itself with another number in that place. The analyzer tells from the two whether the number matters.
void markLossyOperands(llvm::Module& module);

}  // namespace npusan::pass
