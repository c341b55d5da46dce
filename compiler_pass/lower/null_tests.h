#pragma once

#include <llvm/IR/Function.h>

namespace npusan::pass {

// SSBuffer starts at address 0, and the Matmul API tests a pointer to its first message against nullptr. As
// for an optimising compiler, the address of an element of SSBuffer is never null.
void lowerSsBufferNullTests(llvm::Function& function);

}  // namespace npusan::pass
