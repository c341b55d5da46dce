#include "compiler_pass/lower/registration.h"

#include <llvm/ADT/SetVector.h>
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
    if (call != nullptr && call->getCalledOperand()->getName() == "__npusan_model_core_variable")
      return false;
    return !isa<LoadInst>(user);
  });
}

bool holdsPointer(const llvm::Type* type) {
  return type->isPointerTy() || any_of(type->subtypes(), holdsPointer);
}

// The runtime finds the read-only segments by itself.
bool canBeRegistered(const GlobalVariable& variable) {
  const bool readOnly = variable.isConstant() && variable.hasInitializer() && variable.hasLocalLinkage() &&
                        !variable.getInitializer()->needsRelocation();
  return !readOnly && variable.getAddressSpace() == 0 && !variable.isThreadLocal();
}

// The runtime follows the pointers in a variable that another file may define.
bool needsRegistering(const GlobalVariable& variable) {
  variable.removeDeadConstantUsers();
  const bool leadsOn =
      variable.isDeclaration() && !variable.use_empty() && holdsPointer(variable.getValueType());
  return canBeRegistered(variable) && (leadsOn || isUsedAsPointer(variable));
}

// The anchor tells the runtime which library asks.
void registerVariables(IRBuilder<>& builder, Value* anchor, ArrayRef<GlobalVariable*> variables) {
  for (GlobalVariable* variable : variables) {
    llvm::Type* type = variable->getValueType();
    const u64 size = type->isSized() ? variable->getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
    callRuntime(builder, "__npusan_register_variable", builder.getVoidTy(),
                {anchor, variable, builder.getInt64(size)});
  }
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
    registerVariables(builder, anchor, variables);
  });
  Function* destructor = createSanitizerCtor(module, "npusan.shut_down");
  IRBuilder<> builder(destructor->getEntryBlock().getTerminator());
  callRuntime(builder, "__npusan_unregister_module", builder.getVoidTy(), anchor);
  appendToGlobalDtors(module, destructor, 1);  // after all of the user's
}

void registerReachedData(Module& host, const Module& device) {
  SetVector<Constant*> reached;
  for (const GlobalVariable& named : device.globals()) {
    GlobalVariable* own = named.isDeclaration() ? host.getGlobalVariable(named.getName()) : nullptr;
    if (own != nullptr && own->hasInitializer() && holdsPointer(own->getValueType()))
      reached.insert(own->getInitializer());
  }
  SmallVector<GlobalVariable*> variables;
  for (size_t i = 0; i < reached.size(); ++i) {
    Constant* constant = reached[i];
    if (isa<Function, BlockAddress>(constant)) continue;
    auto* variable = dyn_cast<GlobalVariable>(constant);
    if (variable != nullptr && canBeRegistered(*variable)) variables.push_back(variable);
    for (Value* part : constant->operand_values()) reached.insert(cast<Constant>(part));
  }
  if (variables.empty()) return;
  runAtStartUp(host, [&](IRBuilder<>& builder) {
    registerVariables(builder, builder.CreateGlobalString("", "npusan.module"), variables);
  });
}

}  // namespace npusan::pass
