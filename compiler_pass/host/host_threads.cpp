#include "compiler_pass/host/host_threads.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// Of a thread whose first function is in this file. Each leaves the thread's id behind its first argument.
bool startsThread(const CallBase& call, const Function& callee) {
  if (callee.getName().starts_with("_ZNSt6thread15_M_start_thread")) return true;
  if (callee.getName() != "pthread_create" || call.arg_size() != 4) return false;
  const auto* first = dyn_cast<Function>(call.getArgOperand(2));
  return first != nullptr && !first->isDeclaration();
}

// From these a thread cannot learn how far another has come. A function that is missing here can
// hide a race between threads, and never invents one.
bool learnsNothing(const Function& declaration) {
  static const Regex kKnown(
      "^(acl|rt[A-Z]|Hccl|mstx|sanitizer|npusan|__npusan_|__cce_|__cxa_(a|b|e|f|t|r)|_Unwind|__assert|__"
      "errno|"
      "_Z(nw|na|dl|da)|_ZNSa|_ZNK?So|_ZStls|_ZSt4endl|_ZSt[0-9]+__(throw|ostream)|_ZSt9terminate|_ZSt[0-9]+_"
      "Rb_tree|"
      "_ZNK?St7__cxx1112basic_string|_ZNSt6chrono|_ZNSt6thread6_StateD|"
      "(mem(cpy|move|set|cmp|chr)|str[a-z]+|ato[ilf]|[mc]alloc|free|v?(f|s|sn)?printf|f?puts|putchar|fflush|"
      "(u|nano)?sleep|getenv|exit|abort|time|clock(_gettime)?|gettimeofday|s?rand(om)?|get[pt]id|"
      "(exp|log|pow|sqrt|sin|cos|tanh|round|fmod)f?)$)");
  return declaration.isIntrinsic() || declaration.doesNotAccessMemory() ||
         kKnown.match(declaration.getName());
}

// Null if the call does not return here, or shares its continuation.
Instruction* after(CallBase& call) {
  if (auto* invoke = dyn_cast<InvokeInst>(&call)) {
    BasicBlock* next = invoke->getNormalDest();
    return next->getSinglePredecessor() != nullptr ? &*next->getFirstInsertionPt() : nullptr;
  }
  return call.isMustTailCall() ? nullptr : call.getNextNode();
}

// False if it is no lock, unlock or join, or cannot be marked as one.
bool markKnownSynchronisation(CallBase& call, const Function& callee) {
  static const Regex kLocking("^pthread_(mutex|rwlock|spin)_[a-z]*lock$");
  const StringRef name = callee.getName();
  const bool joins = name == "pthread_join" || name == "_ZNSt6thread4joinEv";
  if ((!joins && !kLocking.match(name)) || call.arg_empty() || !callee.isDeclaration()) return false;
  IRBuilder<> builder(&call);
  if (name.ends_with("unlock")) {
    callRuntime(builder, "__npusan_host_unlock", builder.getVoidTy(), call.getArgOperand(0));
    return true;
  }
  Instruction* next = after(call);
  if (next != nullptr) builder.SetInsertPoint(next);
  // A join takes effect at the thread's next call, so its mark may come first.
  if (joins) {
    callRuntime(builder, "__npusan_host_joined", builder.getVoidTy(), {});
  } else if (next != nullptr) {
    callRuntime(builder, "__npusan_host_locked", builder.getVoidTy(), call.getArgOperand(0));
  }
  return joins || next != nullptr;
}

void mark(CallBase& call) {
  const auto* callee = dyn_cast<Function>(call.getCalledOperand()->stripPointerCastsAndAliases());
  if (callee != nullptr && markKnownSynchronisation(call, *callee)) return;
  const bool starts = callee != nullptr && startsThread(call, *callee);
  if (callee != nullptr && !starts && (!callee->isDeclarationForLinker() || learnsNothing(*callee))) return;
  IRBuilder<> builder(&call);
  llvm::Type* nothing = builder.getVoidTy();
  Instruction* next = after(call);
  if (starts && next != nullptr) {
    callRuntime(builder, "__npusan_host_begin_start", nothing, {});
    builder.SetInsertPoint(next);
    callRuntime(builder, "__npusan_host_finish_start", nothing, call.getArgOperand(0));
    return;
  }
  // If the call throws, the thread stays in unseen code, which is the safe side.
  Value* wasUnseen = callRuntime(builder, "__npusan_host_enter_unseen", builder.getInt32Ty(), {});
  if (next == nullptr) return;
  builder.SetInsertPoint(next);
  callRuntime(builder, "__npusan_host_leave_unseen", nothing, wasUnseen);
}

// For a function that unseen code may call.
void markEntry(Function& function) {
  IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* wasUnseen = callRuntime(builder, "__npusan_host_enter_seen", builder.getInt32Ty(), {});
  for (BasicBlock& block : function) {
    if (!isa<ReturnInst, ResumeInst>(block.getTerminator())) continue;
    CallInst* tailCall = block.getTerminatingMustTailCall();
    builder.SetInsertPoint(tailCall != nullptr ? tailCall : block.getTerminator());
    callRuntime(builder, "__npusan_host_leave_seen", builder.getVoidTy(), wasUnseen);
  }
}

}  // namespace

void markHostSynchronisation(Module& module) {
  SmallVector<Instruction*> places;
  SmallVector<Function*> entries;
  for (Function& function : module) {
    const size_t before = places.size();
    for (Instruction& instruction : instructions(function)) {
      if (isa<CallInst, InvokeInst>(instruction) || instruction.isAtomic() || instruction.isVolatile())
        places.push_back(&instruction);
    }
    if (places.size() > before && !function.isPresplitCoroutine() &&
        (function.hasExternalLinkage() || function.hasAddressTaken()))
      entries.push_back(&function);
  }
  for (Instruction* place : places) {
    if (auto* call = dyn_cast<CallBase>(place)) {
      mark(*call);
    } else {
      IRBuilder<> builder(place);
      callRuntime(builder, "__npusan_host_synchronise", builder.getVoidTy(), {});
    }
  }
  for (Function* entry : entries) markEntry(*entry);
}

}  // namespace npusan::pass
