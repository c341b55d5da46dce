#include "compiler_pass/lower/shared_effects.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

bool writesSharedGlobal(const MemoryAccess& access) {
  if (!access.writes() || access.space != Space::Stack) return false;
  SmallVector<const Value*, 4> objects;
  getUnderlyingObjects(access.pointer->get(), objects, nullptr, 0);
  return any_of(objects, [](const Value* object) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    return variable != nullptr ? !isPerCore(*variable) : !isa<AllocaInst, Argument>(object);
  });
}

bool callsUnknownCode(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || call->isInlineAsm()) return false;
  const Function* callee = call->getCalledFunction();
  if (callee == nullptr) return true;
  const StringRef name = callee->getName();
  if (!callee->isDeclaration() || callee->isIntrinsic() || name.starts_with("__npusan_") ||
      name.starts_with("__sanitizer_") || intrinsicOf(instruction) != nullptr)
    return false;
  const auto isFloating = [](const Value* argument) { return argument->getType()->isFloatingPointTy(); };
  const bool isMathematics = isFloating(call) && !call->arg_empty() && all_of(call->args(), isFloating);
  return !isMathematics;
}

}  // namespace

void markSharedEffects(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    if (!callsUnknownCode(instruction) && none_of(accessesOf(instruction), writesSharedGlobal)) continue;
    IRBuilder<> builder(&instruction);
    callRuntime(builder, "__npusan_model_insist_on_turn", builder.getVoidTy(), {});
  }
}

}  // namespace npusan::pass
