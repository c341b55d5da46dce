#include "compiler_pass/lower/block_numbers.h"

#include <llvm/IR/ReplaceConstant.h>

#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

void replaceWithLocals(GlobalVariable* variable, StringRef getter) {
  if (variable == nullptr) return;
  convertUsersOfConstantsToInstructions(variable);
  DenseMap<Function*, Value*> locals;
  for (Use& use : make_early_inc_range(variable->uses())) {
    auto* user = dyn_cast<Instruction>(use.getUser());
    if (user == nullptr) continue;
    Value*& local = locals[user->getFunction()];
    if (local == nullptr) {
      IRBuilder<> builder(&*user->getFunction()->getEntryBlock().getFirstInsertionPt());
      builder.SetCurrentDebugLocation({});
      local = builder.CreateAlloca(variable->getValueType());
      builder.CreateStore(callRuntime(builder, getter, variable->getValueType(), {}), local);
    }
    use.set(local);
  }
}

}  // namespace

void lowerBlockNumbers(Module& module) {
  replaceWithLocals(module.getNamedGlobal("__npusan_block_idx"), "__npusan_model_block_index");
  replaceWithLocals(module.getNamedGlobal("__npusan_block_num"), "__npusan_model_block_count");
}

}  // namespace npusan::pass
