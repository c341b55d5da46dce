// The functions called from here are declared in plugin/abi/abi.h.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler_pass/ascend_c/library_calls.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/polling.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/lower/assembly.h"
#include "compiler_pass/lower/block_numbers.h"
#include "compiler_pass/lower/static_buffers.h"

using namespace llvm;

namespace npusan::pass {
namespace {

Value* spaceOperand(IRBuilder<>& builder, const MemoryAccess& access) {
  return builder.getInt32(indexOf(access.space == Space::Stack ? Space::GM : access.space));
}

Value* addressOperand(IRBuilder<>& builder, const MemoryAccess& access) {
  return builder.CreatePtrToInt(*access.pointer, builder.getInt64Ty());
}

void redirect(Instruction& instruction) {
  const SmallVector<MemoryAccess, 2> accesses = accessesOf(instruction);
  if (all_of(accesses, [](const MemoryAccess& access) { return access.space == Space::Stack; })) return;
  IRBuilder<> builder(&instruction);
  const MemoryAccess& target = accesses.back();
  SmallVector<Value*> operands = {spaceOperand(builder, target), addressOperand(builder, target),
                                  builder.CreateZExt(target.size, builder.getInt64Ty())};
  if (isa<MemTransferInst>(instruction)) {
    operands.append({spaceOperand(builder, accesses.front()), addressOperand(builder, accesses.front())});
    callRuntime(builder, "__npusan_model_copy", builder.getVoidTy(), operands);
    instruction.eraseFromParent();
  } else if (auto* fill = dyn_cast<MemSetInst>(&instruction)) {
    operands.push_back(builder.CreateZExt(fill->getValue(), builder.getInt32Ty()));
    callRuntime(builder, "__npusan_model_fill", builder.getVoidTy(), operands);
    instruction.eraseFromParent();
  } else {
    if (pollsSsBuffer(instruction)) {
      IRBuilder<> after(instruction.getNextNode());
      callRuntime(after, "__npusan_model_polled_ssbuffer", builder.getVoidTy(), operands[1]);
    }
    operands.push_back(builder.getInt32(target.writes() ? 1 : 0));
    target.pointer->set(callRuntime(builder, "__npusan_model_locate", builder.getPtrTy(), operands));
    // A misaligned access is a finding, and must not also be a fault of the host.
    if (auto* load = dyn_cast<LoadInst>(&instruction); load != nullptr && !load->isAtomic())
      load->setAlignment(Align());
    if (auto* store = dyn_cast<StoreInst>(&instruction); store != nullptr && !store->isAtomic())
      store->setAlignment(Align());
  }
}

void lower(Function& function, ArrayRef<PollingLoop> pollingLoops) {
  for (const PollingLoop& loop : pollingLoops) {
    for (const auto& [latch, header] : loop.backEdges) {
      BasicBlock* edge = SplitBlockPredecessors(header, latch, ".poll");
      IRBuilder<> builder(edge->getTerminator());
      if (loop.reads.empty()) {
        callRuntime(builder, "__npusan_model_may_wait", builder.getVoidTy(), {});
      } else {
        callRuntime(builder, "__npusan_model_poll", builder.getVoidTy(),
                    builder.getInt32(loop.endless ? 1 : 0));
      }
    }
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function))) redirect(instruction);
}

void registerPerCoreVariables(Module& module) {
  const auto perCore = [](const GlobalVariable& variable) {
    return isPerCore(variable) && !variable.isDeclaration();
  };
  if (none_of(module.globals(), perCore)) return;
  runAtStartUp(module, [&](IRBuilder<>& builder) {
    for (GlobalVariable& variable : make_filter_range(module.globals(), perCore)) {
      callRuntime(
          builder, "__npusan_register_core_variable", builder.getVoidTy(),
          {&variable, builder.getInt64(module.getDataLayout().getTypeAllocSize(variable.getValueType()))});
    }
  });
}

}  // namespace

PreservedAnalyses LowerToModelPass::run(Module& module, ModuleAnalysisManager& analyses) const {
  if (!markOnce(module, "npusan.lowered")) return PreservedAnalyses::all();
  auto& functionAnalyses = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    lower(function, functionAnalyses.getResult<PollingLoopAnalysis>(function));
    lowerAssembly(function, options);
  }
  lowerPrintf(module);
  lowerBlockNumbers(module);
  placeStaticBuffers(module);
  registerPerCoreVariables(module);
  return PreservedAnalyses::none();
}

}  // namespace npusan::pass
