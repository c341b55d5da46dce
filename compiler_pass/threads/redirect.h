// Sends an access that may leave the stack to the CPU model.
#pragma once

#include <llvm/IR/Instruction.h>

namespace npusan::pass {

// Functions of the runtime. Each takes the leading operands, a space, an address and a size.
struct AccessFunctions {
  llvm::StringRef locate;  // gives the host's bytes
  llvm::StringRef copy;    // then takes the source's space and address
  llvm::StringRef fill;    // then takes the value
  bool locateTakesMode;    // then takes whether it is for writing
};

void redirectAccess(llvm::Instruction& instruction, llvm::ArrayRef<llvm::Value*> leading,
                    const AccessFunctions& functions);

}  // namespace npusan::pass
