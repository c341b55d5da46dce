#include "compiler_pass/threads/redirect.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

Value* spaceOperand(IRBuilder<>& builder, const MemoryAccess& access) {
  return builder.getInt32(indexOf(access.space == Space::Stack ? Space::GM : access.space));
}

Value* addressOperand(IRBuilder<>& builder, const MemoryAccess& access) {
  return builder.CreatePtrToInt(*access.pointer, builder.getInt64Ty());
}

}  // namespace

void redirectAccess(Instruction& instruction, ArrayRef<Value*> leading, const AccessFunctions& functions) {
  const SmallVector<MemoryAccess, 2> accesses = accessesOf(instruction);
  if (all_of(accesses, [](const MemoryAccess& access) { return access.space == Space::Stack; })) return;
  IRBuilder<> builder(&instruction);
  const MemoryAccess& target = accesses.back();
  SmallVector<Value*> operands(leading);
  operands.append({spaceOperand(builder, target), addressOperand(builder, target),
                   builder.CreateZExt(target.size, builder.getInt64Ty())});
  if (isa<MemTransferInst>(instruction)) {
    operands.append({spaceOperand(builder, accesses.front()), addressOperand(builder, accesses.front())});
    callRuntime(builder, functions.copy, builder.getVoidTy(), operands);
    instruction.eraseFromParent();
  } else if (auto* fill = dyn_cast<MemSetInst>(&instruction)) {
    operands.push_back(builder.CreateZExt(fill->getValue(), builder.getInt32Ty()));
    callRuntime(builder, functions.fill, builder.getVoidTy(), operands);
    instruction.eraseFromParent();
  } else {
    if (functions.locateTakesMode) operands.push_back(builder.getInt32(target.writes() ? 1 : 0));
    target.pointer->set(callRuntime(builder, functions.locate, builder.getPtrTy(), operands));
    // A misaligned access is a finding, and must not also be a fault of the host.
    if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && !load->isAtomic())
      load->setAlignment(Align());
    if (auto* store = dyn_cast<StoreInst>(&instruction); store != nullptr && !store->isAtomic())
      store->setAlignment(Align());
  }
}

}  // namespace npusan::pass
