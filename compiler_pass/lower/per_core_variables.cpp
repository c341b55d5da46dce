#include "compiler_pass/lower/per_core_variables.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// It stores the variable's first value into a copy, so the addresses in that value become the core's own.
Function* makeInitialiser(GlobalVariable& variable) {
  IRBuilder<> builder(variable.getContext());
  auto* type = FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false);
  auto* function =
      Function::Create(type, GlobalValue::InternalLinkage, "npusan.initialise", variable.getParent());
  builder.SetInsertPoint(BasicBlock::Create(variable.getContext(), "", function));
  builder.CreateAlignedStore(variable.getInitializer(), function->getArg(0), Align());
  builder.CreateRetVoid();
  return function;
}

void useCopies(GlobalVariable& variable, Function* initialiser) {
  convertUsersOfConstantsToInstructions({&variable});
  const DataLayout& layout = variable.getDataLayout();
  DenseMap<Function*, Value*> copies;
  for (Use* use : to_vector(make_pointer_range(variable.uses()))) {
    auto* user = dyn_cast<Instruction>(use->getUser());
    if (user == nullptr) continue;
    Value*& copy = copies[user->getFunction()];
    if (copy == nullptr) {
      IRBuilder<> builder(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      copy = callRuntime(builder, "__npusan_model_core_variable", builder.getPtrTy(),
                         {&variable, builder.getInt64(layout.getTypeAllocSize(variable.getValueType())),
                          builder.getInt64(layout.getPreferredAlign(&variable).value()),
                          initialiser != nullptr ? initialiser : Constant::getNullValue(builder.getPtrTy())});
    }
    use->set(copy);
  }
}

}  // namespace

void lowerPerCoreVariables(Module& module) {
  SetVector<Constant*> reached;
  for (GlobalVariable& variable : module.globals()) {
    if (isPerCore(variable) && variable.getAddressSpace() == 0) reached.insert(&variable);
  }
  DenseMap<GlobalVariable*, Function*> initialisers;
  for (size_t i = 0; i < reached.size(); ++i) {
    for (User* user : to_vector(reached[i]->users())) {
      auto* holder = dyn_cast<GlobalVariable>(user);
      if (holder != nullptr && (holder->hasAppendingLinkage() || holder->isThreadLocal())) continue;
      if (holder != nullptr && !initialisers.contains(holder))
        initialisers[holder] = makeInitialiser(*holder);
      if (holder != nullptr || isa<ConstantExpr, ConstantAggregate>(user))
        reached.insert(cast<Constant>(user));
    }
  }
  // Rewriting the users of one variable destroys constants, so the variables are picked out first.
  for (Constant* constant : to_vector(make_filter_range(reached, IsaPred<GlobalVariable>))) {
    auto& variable = cast<GlobalVariable>(*constant);
    useCopies(variable, initialisers.lookup(&variable));
  }
}

}  // namespace npusan::pass
