#include "compiler_pass/instrument/stack_variables.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kMarker = "npusan.stack_variable";

// Clang's own slots have a dot in their name, or one of a few fixed names.
bool isUserVariable(const AllocaInst& slot) {
  const StringRef name = slot.getName().rtrim("0123456789");
  return slot.isStaticAlloca() && !name.empty() && !name.contains('.') &&
         !is_contained({"retval", "coerce", "nrvo"}, name) &&
         !(name == "tmp" && slot.getAllocatedType()->isStructTy());
}

bool initialises(const Instruction& use, const AllocaInst& slot) {
  if (const auto* store = dyn_cast<StoreInst>(&use)) return store->getPointerOperand() == &slot;
  if (const auto* bulk = dyn_cast<MemIntrinsic>(&use)) return bulk->getRawDest() == &slot;
  // A constructor, or a call that returns the object.
  const auto* call = dyn_cast<CallBase>(&use);
  return call != nullptr && slot.getAllocatedType()->isStructTy() && call->getArgOperand(0) == &slot;
}

// Passing a small struct in registers loads all of it, whether or not the callee uses each member.
bool loadsWholeStruct(const Instruction& use, const AllocaInst& slot) {
  const auto* element = dyn_cast<GetElementPtrInst>(&use);
  return slot.getAllocatedType()->isStructTy() &&
         (isa<LoadInst>(use) ||
          (element != nullptr && (!element->hasName() || element->getName().starts_with("coerce."))));
}

// What a function without a body writes through a pointer is not recorded.
bool reachesUnseenCode(const Value& pointer) {
  return any_of(pointer.users(), [](const User* user) {
    if (isa<GetElementPtrInst>(user)) return reachesUnseenCode(*user);
    const auto* call = dyn_cast<CallBase>(user);
    const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    return callee != nullptr && callee->isDeclaration() && !callee->isIntrinsic();
  });
}

bool needsWatching(const AllocaInst& slot, const DominatorTree& dominators) {
  const llvm::Type* element = slot.getAllocatedType();
  while (element->isArrayTy()) element = element->getArrayElementType();
  if (element->isStructTy() && element != slot.getAllocatedType()) return false;  // constructed in a loop

  SmallVector<const Instruction*> uses;
  for (const User* user : slot.users()) {
    if (!cast<Instruction>(user)->isLifetimeStartOrEnd()) uses.push_back(cast<Instruction>(user));
  }
  const auto initialisesFirst = [&](const Instruction* first) {
    return initialises(*first, slot) && all_of(uses, [&](const Instruction* use) {
             return use == first || dominators.dominates(first, use);
           });
  };
  return !uses.empty() && none_of(uses, initialisesFirst) && !reachesUnseenCode(slot) &&
         none_of(uses, [&](const Instruction* use) { return loadsWholeStruct(*use, slot); });
}

}  // namespace

void markUninitialisedVariables(Function& function) {
  const DominatorTree dominators(function);
  BasicBlock& entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* scope = function.getSubprogram()) {
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  }
  for (Instruction& instruction : entry) {
    auto* slot = dyn_cast<AllocaInst>(&instruction);
    if (slot == nullptr) break;
    if (!isUserVariable(*slot) || !needsWatching(*slot, dominators)) continue;
    builder.CreateCall(
        function.getParent()->getOrInsertFunction(kMarker, builder.getVoidTy(), slot->getType()), slot);
  }
}

AllocaInst* variableMarkedBy(Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  const bool marker = call != nullptr && call->getCalledOperand()->getName() == kMarker;
  return marker ? cast<AllocaInst>(call->getArgOperand(0)) : nullptr;
}

}  // namespace npusan::pass
