// The functions called from here are declared in plugin/abi/abi.h.
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler_pass/ascend_c/library_calls.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/polling.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/lower/assembly.h"
#include "compiler_pass/lower/block_numbers.h"
#include "compiler_pass/lower/null_tests.h"
#include "compiler_pass/lower/per_core_variables.h"
#include "compiler_pass/lower/shared_effects.h"
#include "compiler_pass/lower/static_buffers.h"
#include "compiler_pass/threads/redirect.h"
#include "compiler_pass/threads/steps.h"

using namespace llvm;

namespace npusan::pass {
namespace {

void redirect(Instruction& instruction) {
  if (pollsSsBuffer(instruction)) {
    IRBuilder<> after(instruction.getNextNode());
    callRuntime(after, "__npusan_model_polled_ssbuffer", after.getVoidTy(),
                after.CreatePtrToInt(*accessesOf(instruction).back().pointer, after.getInt64Ty()));
  }
  redirectAccess(instruction, {},
                 {"__npusan_model_locate", "__npusan_model_copy", "__npusan_model_fill", true});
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
  markSharedEffects(function);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) redirect(instruction);
}

}  // namespace

PreservedAnalyses LowerToModelPass::run(Module& module, ModuleAnalysisManager& analyses) const {
  if (!markOnce(module, "npusan.lowered")) return PreservedAnalyses::all();
  auto& functionAnalyses = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  lowerThreadStarts(module);
  u32 position = 0;
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const ArrayRef<PollingLoop> pollingLoops = functionAnalyses.getResult<PollingLoopAnalysis>(function);
    isThreadCode(function) ? lowerSteps(function, pollingLoops, position) : lower(function, pollingLoops);
    lowerAssembly(function, options);
    lowerSsBufferNullTests(function);
  }
  lowerPrintf(module);
  lowerBlockNumbers(module);
  lowerThreadIndices(module);
  placeStaticBuffers(module);
  lowerPerCoreVariables(module);
  return PreservedAnalyses::none();
}

}  // namespace npusan::pass
