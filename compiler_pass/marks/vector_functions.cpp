#include "compiler_pass/marks/vector_functions.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/gaps.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

void bracketAt(Instruction* before, const DebugLoc& location, bool entering) {
  static const auto kBracket = find_if(table::overloads(), [](const table::Overload& overload) {
    return overload.form->family == VectorFunction::kName;
  });
  IRBuilder<> builder(before);
  builder.SetCurrentDebugLocation(location);
  callRuntime(builder, StringRef(table::kIntrinsicPrefix) + kBracket->label, builder.getVoidTy(),
              builder.getInt1(entering))
      ->addParamAttr(0, Attribute::ZExt);
}

PHINode* addCounter(const Loop& loop) {
  BasicBlock* header = loop.getHeader();
  IRBuilder<> builder(header, header->begin());
  PHINode* turns = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(header, header->getFirstInsertionPt());
  Value* next = builder.CreateAdd(turns, builder.getInt32(1));
  for (BasicBlock* from : predecessors(header))
    turns->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  return turns;
}

// The hardware counts only the loops inside a vector function.
bool holdsWholeFunction(const Loop& loop) {
  return any_of(loop.blocks(), [](const BasicBlock* block) {
    return any_of(*block, [](const Instruction& instruction) {
      const table::Overload* intrinsic = intrinsicOf(instruction);
      return intrinsic != nullptr && intrinsic->form->family == VectorFunction::kName;
    });
  });
}

void countTurnsIn(Function& function, ArrayRef<CallInst*> questions) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  DenseMap<const Loop*, PHINode*> counters;
  for (CallInst* question : questions) {
    const Loop* loop = loops.getLoopFor(question->getParent());
    for (u64 level = cast<ConstantInt>(question->getArgOperand(0))->getZExtValue();
         level > 0 && loop != nullptr; --level)
      loop = loop->getParentLoop();
    Value* turns = ConstantInt::get(question->getType(), 0);
    if (loop != nullptr) {
      if (!holdsWholeFunction(*loop)) {
        PHINode*& counter = counters[loop];
        turns = counter = counter != nullptr ? counter : addCounter(*loop);
      }
    } else if (!isKernel(function) && !isVectorFunction(function)) {
      noteGapBefore(
          *question,
          {"an address register counts a loop of another function, which npusan cannot follow", true});
    }
    question->replaceAllUsesWith(turns);
    question->eraseFromParent();
  }
}

}  // namespace

// Brackets nest, and the outermost counts. That at a call has the line where a flag would have to go.
void bracketVectorFunctions(Module& module) {
  for (Function& function : module) {
    if (!isVectorFunction(function) || function.isDeclaration()) continue;
    function.removeDeadConstantUsers();
    for (User* user : function.users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (call == nullptr || call->getCalledFunction() != &function) continue;
      bracketAt(call, call->getDebugLoc(), true);
      bracketAt(call->getNextNode(), call->getDebugLoc(), false);
    }
    if (function.isDiscardableIfUnused() && !function.hasAddressTaken()) continue;
    DISubprogram* scope = function.getSubprogram();
    const DebugLoc start =
        scope != nullptr ? DILocation::get(module.getContext(), scope->getLine(), 0, scope) : nullptr;
    bracketAt(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), start, true);
    for (BasicBlock& block : function) {
      if (isa<ReturnInst>(block.getTerminator())) bracketAt(block.getTerminator(), start, false);
    }
  }
}

void countLoopTurns(Module& module) {
  Function* marker = module.getFunction("__npusan_loop_turns");
  if (marker == nullptr) return;
  MapVector<Function*, SmallVector<CallInst*>> questions;
  for (User* user : marker->users())
    questions[cast<CallInst>(user)->getFunction()].push_back(cast<CallInst>(user));
  for (const auto& [function, calls] : questions) countTurnsIn(*function, calls);
  marker->eraseFromParent();
}

bool usesVectorRegisters(const Module& module) {
  return any_of(module, [](const Function& function) {
    const table::Overload* intrinsic = table::findIntrinsic(function.getName());
    return intrinsic != nullptr && intrinsic->row->entry == table::Entry::Wrapped;
  });
}

}  // namespace npusan::pass
