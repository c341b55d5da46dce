#include "compiler_pass/ir/gaps.h"

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {

void noteGapBefore(Instruction& instruction, const Gap& gap) {
  IRBuilder<> builder(&instruction);
  callRuntime(
      builder, "__npusan_model_gap", builder.getVoidTy(),
      {builder.CreateGlobalString(gap.cause, "npusan.gap"), builder.getInt32(gap.hidesEffects ? 1 : 0)});
}

void noteGapOnEntry(Module& module, const Gap& gap) {
  for (Function& function : module) {
    if (!function.isDeclaration() && (isKernel(function) || isExportedDeviceFunction(function)))
      noteGapBefore(*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), gap);
  }
}

}  // namespace npusan::pass
