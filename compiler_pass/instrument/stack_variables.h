// Kernel variables that are declared without an initialiser. Only these are watched for reads of
// undefined bytes; recording the whole stack would bury the records that matter.
#pragma once

#include <llvm/IR/Instructions.h>

namespace npusan::pass {

// Leaves a marker for each, which also keeps it from being promoted to a register.
void markUninitialisedVariables(llvm::Function& function);

// The variable that this instruction marks, or null.
llvm::AllocaInst* variableMarkedBy(llvm::Instruction& instruction);

}  // namespace npusan::pass
