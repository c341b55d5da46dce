#include "compiler_pass/marks/thread_calls.h"

#include "compiler_pass/ir/annotations.h"

using namespace llvm;

namespace npusan::pass::thread_call {

bool isUninlinedCall(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (call == nullptr || call->isInlineAsm() || call->isMustTailCall() ||
      calleeOf(*call).starts_with("__npusan"))
    return false;
  const Function* callee = call->getCalledFunction();
  return callee == nullptr || !callee->isDeclaration() || isDeviceFunction(*callee);
}

bool isStep(Instruction& instruction) {
  return calleeOf(instruction).starts_with(kStepPrefix) || isUninlinedCall(instruction) ||
         any_of(accessesOf(instruction),
                [](const MemoryAccess& access) { return access.space != Space::Stack; });
}

}  // namespace npusan::pass::thread_call
