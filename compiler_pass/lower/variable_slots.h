// Keeps the user's variables in view of a debugger. The analyses need them in registers, where the code
// generator would lose most of them, so after those each gets a place on the stack again.
#pragma once

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace npusan::pass {

// Does nothing without -g.
void keepVariablesInSlots(llvm::Module& module);

// For turning a debug record into code. The value is null unless code at that place can use it as it is.
llvm::Instruction* placeOfCodeFor(llvm::DbgVariableRecord& record);
llvm::Value* valueAt(llvm::DbgVariableRecord& record, const llvm::DominatorTree& dominators);

}  // namespace npusan::pass
