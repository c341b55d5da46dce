// The memory accesses and intrinsic calls in device code.
#pragma once

#include <llvm/IR/Instructions.h>

#include "plugin/table/overloads.h"

namespace npusan::pass {

constexpr bool isOnChip(unsigned addressSpace) {
  return (addressSpace >= indexOf(Space::L1) && addressSpace <= indexOf(Space::FB)) ||
         addressSpace == indexOf(Space::SSBUF);
}
static_assert(indexOf(Space::SSBUF) == 13, "npusan_prelude.h gives __ssbuf__ this number");

// An attribute of a function whose pointers lead only to memory of the program itself.
constexpr llvm::StringLiteral kTakesProgramMemory = "npusan.takes_program_memory";

struct MemoryAccess {
  llvm::Use* pointer;
  llvm::Value* size;
  ScalarOp op;
  Space space;  // Stack if provably in a local or a global; GM if it is not known to be on chip

  bool writes() const { return op != ScalarOp::Load && op != ScalarOp::LoadBytes; }
};

// A memcpy has two, its source first.
llvm::SmallVector<MemoryAccess, 2> accessesOf(llvm::Instruction& instruction);

// SSBuffer has no cache, so a volatile load of it is how one core looks for another's message.
bool pollsSsBuffer(const llvm::Instruction& instruction);

// The table's entry for the intrinsic that this instruction calls, or null.
const table::Overload* intrinsicOf(const llvm::Instruction& instruction);

}  // namespace npusan::pass
