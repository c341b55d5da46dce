// What the compiler knows of vector functions: where they begin and end, and which loops are around an
// instruction.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// Before inlining. A __VEC_SCOPE__ block brackets itself.
void bracketVectorFunctions(llvm::Module& module);

// After inlining. An address register adds up strides over the loops around it, whose counters are no
// operands.
void countLoopTurns(llvm::Module& module);

bool usesVectorRegisters(const llvm::Module& module);

}  // namespace npusan::pass
