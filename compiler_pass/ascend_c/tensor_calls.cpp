#include "compiler_pass/ascend_c/tensor_calls.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler_pass/ascend_c/call_rules.h"
#include "compiler_pass/ascend_c/expectations.h"
#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ascend_c/signature.h"
#include "compiler_pass/ascend_c/tensor_marks.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"
#include "compiler_pass/marks/type_names.h"
#include "compiler_pass/marks/vector_functions.h"
#include "plugin/abi/annotation.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// A queue has at most 64 buffers, so a search that takes this many turns has tried them all.
constexpr u32 kTurnsOfStarvedSearch = 256;

// One call from the user's code into the library.
class LibraryCall {
 public:
  LibraryCall(CallInst& call, const Signature& callee)
      : call_(call),
        callee_(callee),
        self_(callee.self ? call.getArgOperand(*callee.self) : nullptr),
        before_(&call, call),
        after_(call.getNextNode(), call) {}

  void mark() {
    const StringRef owner = callee_.owner;
    if (self_ != nullptr && (owner == name::kLocalTensor || owner == name::kGlobalTensor))
      return markTensorMethod(owner == name::kGlobalTensor);
    if (self_ != nullptr && owner == name::kQueue) return markQueueMethod();
    if (self_ != nullptr && callee_.name == name::kInitBuffer && call_.arg_size() > 1 &&
        call_.getArgOperand(1)->getType()->isPointerTy()) {
      return after_.queue(QueueOp::Init, call_.getArgOperand(1));
    }
    for (const auto& [argument, type] : zip(call_.args(), callee_.arguments)) {
      const bool global = isInstanceOf(type, name::kGlobalTensor);
      if (argument->getType()->isPointerTy() && (global || isInstanceOf(type, name::kLocalTensor)))
        before_.operand(argument, global, Announcer::Call);
    }
    if (Value* tensor = returnedTensor()) after_.localOrigin(tensor);
    markCallRules(call_, callee_);
  }

 private:
  Value* returnedTensor() const {
    return call_.hasStructRetAttr() && isLocalTensor(call_.getParamStructRetType(0)) ? call_.getArgOperand(0)
                                                                                     : nullptr;
  }

  void markTensorMethod(bool global) {
    const StringRef method = callee_.name;
    if (method == name::kGetValue || method == name::kSetValue) {
      before_.operand(self_, global, Announcer::Element);
    } else if (method == "operator()") {
      // It returns a reference, so the access itself lies in the caller.
      for (User* user : call_.users()) {
        if (getLoadStorePointerOperand(user) != &call_) continue;
        auto* access = cast<Instruction>(user);
        TensorMarker(access, *access).operand(self_, global, Announcer::Element);
      }
    } else if (method == name::kSetGlobalBuffer && !callee_.ownerArguments.empty()) {
      after_.globalOrigin(self_, call_.arg_size() > 2 ? bytesOfElement(callee_.ownerArguments.front()) : 0);
      after_.slice(self_, nullptr, true);
    } else if (method == "operator[]" && call_.hasStructRetAttr()) {
      after_.slice(call_.getArgOperand(0), self_, global);
    } else if (global && method == name::kGetSize) {
      before_.sizeGiven(self_);
    } else if (!global &&
               (method == name::kLocalTensor || method == name::kSetAddr || method == name::kInitBuffer) &&
               call_.arg_size() > 1) {
      after_.localOrigin(self_);
    } else if (method == "operator=") {
      before_.operand(self_, global, Announcer::Call);  // z = x + y
    }
  }

  void markQueueMethod() {
    // TQueBind<(TPosition)source, (TPosition)destination, depth, ...>
    u32 source = 0;
    u32 depth = 0;
    const ArrayRef<std::string> arguments = callee_.ownerArguments;
    if (arguments.size() < 3 || StringRef(arguments[0]).split(')').second.getAsInteger(10, source) ||
        StringRef(arguments[2]).getAsInteger(10, depth))
      return noteGapBefore(call_, libraryMiss("has other template parameters for " + name::kQueue));

    const StringRef method = callee_.name;
    Value* tensor = isInstanceOf(callee_.arguments.back(), name::kLocalTensor)
                        ? call_.getArgOperand(call_.arg_size() - 1)
                        : returnedTensor();
    const auto event = [&](TensorMarker& where, QueueOp op) {
      where.queue(op, self_, tensor, depth, source);
    };
    if (tensor == nullptr) {
      if (is_contained({name::kAllocBuffer, name::kFreeBuffer, name::kEnQue, name::kDeQue, name::kAllocTensor,
                        name::kFreeTensor},
                       method))
        event(before_, QueueOp::Untracked);
      if (method.starts_with("Init")) event(after_, QueueOp::Init);
    } else if (method == name::kAllocTensor) {
      event(after_, QueueOp::Allocate);
      after_.localOrigin(tensor);
    } else if (method == name::kEnQue) {
      event(before_, QueueOp::Enqueue);
    } else if (method == name::kDeQue) {
      before_.queue(QueueOp::Take, self_, nullptr, depth);
      event(after_, QueueOp::Dequeue);
    } else if (method == name::kFreeTensor) {
      event(before_, QueueOp::Free);
    }
  }

  CallInst& call_;
  const Signature& callee_;
  Value* self_;
  TensorMarker before_;
  TensorMarker after_;
};

// The library searches its buffers until one is free, which nothing can change meanwhile.
void limitSearch(Function& search, Value* queue) {
  SmallVector<BasicBlock*> headers;
  for (const Loop* loop : LoopInfo(DominatorTree(search))) headers.push_back(loop->getHeader());
  for (BasicBlock* header : headers) {
    IRBuilder<> builder(&*search.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    Value* turns = builder.CreateAlloca(builder.getInt32Ty());
    builder.CreateStore(builder.getInt32(0), turns);
    Instruction* end = header->getTerminator();
    builder.SetInsertPoint(end);
    Value* turn = builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), turns), builder.getInt32(1));
    builder.CreateStore(turn, turns);
    Instruction* starved = SplitBlockAndInsertIfThen(
        builder.CreateICmpEQ(turn, builder.getInt32(kTurnsOfStarvedSearch)), end, false);
    starved->setDebugLoc(
        DILocation::get(search.getContext(), search.getSubprogram()->getLine(), 0, search.getSubprogram()));
    TensorMarker(starved, *starved).queue(QueueOp::Starve, queue);
    builder.SetInsertPoint(starved);
    callRuntime(builder, StringRef(table::kIntrinsicPrefix) + "trap", builder.getVoidTy(), {});
  }
}

void tagReturnedAddress(Function& getPhyAddr) {
  for (BasicBlock& block : getPhyAddr) {
    if (auto* end = dyn_cast<ReturnInst>(block.getTerminator()))
      end->setOperand(0, TensorMarker(end, *end).pointer(end->getReturnValue(), getPhyAddr.getArg(0)));
  }
}

void prepareLibraryFunction(Function& function, const Signature& signature) {
  if (!signature.self) return;
  // Vector functions take raw pointers.
  if (signature.owner == name::kLocalTensor && signature.name == name::kGetPhyAddr &&
      usesVectorRegisters(*function.getParent()))
    tagReturnedAddress(function);
  if (signature.name == name::kLocalTensor || signature.name == name::kGlobalTensor)
    clearMarkedMembers(function, signature.name == name::kGlobalTensor);
  if (signature.owner == name::kGlobalTensor && signature.name == name::kGetSize) zeroUnsetSize(function);
  if (signature.owner == name::kQueue && signature.name.starts_with("Alloc"))
    limitSearch(function, function.getArg(*signature.self));
}

}  // namespace

bool markTensorCalls(Module& module, const Options& options) {
  if (const StringRef tensor = tensorOfUnknownLayout(module); !tensor.empty()) {
    noteGapOnEntry(module, libraryMiss("has another layout of " + tensor));
    return false;
  }
  DenseSet<const Function*> library;
  std::vector<Function*> candidates;
  for (Function& function : module) {
    if (function.isDeclaration() || !isLibraryFunction(function, options)) continue;
    library.insert(&function);
    if (mayMention(function, {name::kLocalTensor, name::kGlobalTensor, name::kQueue, name::kInitBuffer}))
      candidates.push_back(&function);
  }
  for (Function* function : candidates) {
    const std::optional<Signature> signature = signatureOf(*function);
    if (!signature) continue;
    prepareLibraryFunction(*function, *signature);
    for (User* user : function->users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call != nullptr && call->getCalledFunction() == function && call->getDebugLoc() &&
          !library.contains(call->getFunction())) {
        LibraryCall(*call, *signature).mark();
      }
    }
  }
  return true;
}

void dropTensorAnnotations(Module& module, const Options& options) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      const table::Overload* intrinsic = intrinsicOf(instruction);
      if (intrinsic == nullptr || intrinsic->form->family != Annotation::kName) continue;
      const auto* id = dyn_cast<ConstantInt>(instruction.getOperand(0));
      if (id != nullptr && id->getZExtValue() >= mstx::kFirstTensorCall && instruction.getDebugLoc() &&
          isLibraryFile(instruction.getDebugLoc()->getFile(), options)) {
        instruction.eraseFromParent();
      }
    }
  }
}

}  // namespace npusan::pass
