#include "compiler_pass/lower/registration.h"

#include <llvm/IR/Operator.h>

#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// Loads and stores that name a variable do not go through the model.
bool isUsedAsPointer(const Value& address) {
  return any_of(address.uses(), [](const Use& use) {
    const User* user = use.getUser();
    if (isa<GEPOperator>(user)) return isUsedAsPointer(*user);
    if (isa<StoreInst>(user)) return use.getOperandNo() != StoreInst::getPointerOperandIndex();
    const auto* call = dyn_cast<CallInst>(user);
    if (call != nullptr && call->getCalledOperand()->getName() == "__npusan_register_core_variable")
      return false;
    return !isa<LoadInst>(user);
  });
}

// The runtime finds the read-only segments by itself.
bool needsRegistering(const GlobalVariable& variable) {
  const bool readOnly = variable.isConstant() && variable.hasInitializer() && variable.hasLocalLinkage() &&
                        !variable.getInitializer()->needsRelocation();
  variable.removeDeadConstantUsers();
  return !readOnly && variable.getAddressSpace() == 0 && !variable.isThreadLocal() &&
         isUsedAsPointer(variable);
}

}  // namespace

void registerDeviceCode(Module& module, Chip chip) {
  const SmallVector<GlobalVariable*> variables(
      make_pointer_range(make_filter_range(module.globals(), needsRegistering)));
  Value* anchor = nullptr;
  runAtStartUp(module, [&](IRBuilder<>& builder) {
    anchor = builder.CreateGlobalString("", "npusan.module");
    callRuntime(builder, "__npusan_register_module", builder.getVoidTy(),
                {anchor, builder.getInt32(indexOf(chip))});
    for (GlobalVariable* variable : variables) {
      llvm::Type* type = variable->getValueType();
      const u64 size = type->isSized() ? module.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
      callRuntime(builder, "__npusan_register_variable", builder.getVoidTy(),
                  {anchor, variable, builder.getInt64(size)});
    }
  });
  Function* destructor = createSanitizerCtor(module, "npusan.shut_down");
  IRBuilder<> builder(destructor->getEntryBlock().getTerminator());
  callRuntime(builder, "__npusan_unregister_module", builder.getVoidTy(), anchor);
  appendToGlobalDtors(module, destructor, 1);  // after all of the user's
}

}  // namespace npusan::pass
