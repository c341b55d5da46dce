#include "compiler_pass/threads/steps.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/marks/thread_calls.h"
#include "compiler_pass/threads/redirect.h"
#include "compiler_pass/threads/thread_code.h"
#include "plugin/abi/threads.h"

using namespace llvm;

namespace npusan::pass {
namespace {

Value* takeSite(Instruction& instruction) {
  Instruction* mark = instruction.getPrevNode();
  if (mark == nullptr || thread_call::calleeOf(*mark) != thread_call::kSite)
    return ConstantInt::get(llvm::Type::getInt64Ty(instruction.getContext()), 0);
  Value* site = mark->getOperand(0);
  mark->eraseFromParent();
  return site;
}

// A ThreadCode, which travels in one register.
Value* describeThreadCode(IRBuilder<>& builder, Function& start) {
  const bool hasFences = any_of(functionsReachedFrom(start), [](const Function* function) {
    return function->getName() == (thread_call::kStepPrefix + "fence").str() ||
           (function->isDeclaration() && isDeviceFunction(*function));
  });
  return builder.getInt64(std::bit_cast<u64>(model::ThreadCode{launchBoundsOf(start), hasFences ? 1U : 0U}));
}

void lowerThreadStart(CallInst& call) {
  IRBuilder<> builder(&call);
  Value* site = takeSite(call);
  if (thread_call::calleeOf(call) == thread_call::kLaunch) {
    SmallVector<Value*> operands = {
        site, describeThreadCode(builder, *cast<Function>(call.getArgOperand(1)->stripPointerCasts()))};
    append_range(operands, drop_begin(call.args()));
    callRuntime(builder, "__npusan_start_threads", builder.getVoidTy(), operands);
  } else {
    Value* started = callRuntime(builder, "__npusan_start_grid_threads", builder.getInt32Ty(),
                                 {site, describeThreadCode(builder, *call.getFunction())});
    Instruction* end = SplitBlockAndInsertIfThen(builder.CreateIsNotNull(started), &call, true);
    ReplaceInstWithInst(end, ReturnInst::Create(call.getContext()));
  }
  call.eraseFromParent();
}

bool staysInBlock(const MemoryAccess& store) {
  const auto* variable = dyn_cast<GlobalVariable>(getUnderlyingObject(*store.pointer));
  return store.space == Space::Stack || store.space == Space::UB ||
         (variable != nullptr && hasGenericAddress(*variable));
}

// Whether a branch may depend on the value, in this lane or in another of its block.
bool mayDecide(Instruction& load) {
  SetVector<Instruction*> dependents;
  dependents.insert(&load);
  for (size_t i = 0; i < dependents.size(); ++i) {
    for (User* user : dependents[i]->users()) {
      auto* next = cast<Instruction>(user);
      const SmallVector<MemoryAccess, 2> accesses = accessesOf(*next);
      if (next->isTerminator() || thread_call::isUninlinedCall(*next) ||
          (isa<StoreInst>(next) && staysInBlock(accesses.front())))
        return true;
      // The checks that instrumentation has added decide nothing.
      if (accesses.empty() && !next->getType()->isVoidTy()) dependents.insert(next);
    }
  }
  return false;
}

// The first guess of a compare-and-swap loop, which retries if the guess was stale.
bool seedsRetries(const Instruction& load) {
  SetVector<std::pair<const Value*, unsigned>> values;  // each, and whether it has come through a phi
  values.insert({&load, 0});
  for (size_t i = 0; i < values.size(); ++i) {
    const auto [value, merged] = values[i];
    for (const User* user : value->users()) {
      const auto* swap = dyn_cast<AtomicCmpXchgInst>(user);
      if (swap != nullptr && merged != 0 && swap->getCompareOperand() == value) return true;
      if (isa<PHINode, CastInst, BinaryOperator, FreezeInst>(user))
        values.insert({user, isa<PHINode>(user) ? 1 : merged});
    }
  }
  return false;
}

bool isResultUsed(const Value& value) {
  return any_of(value.users(), [](const User* user) {
    return isa<PHINode>(user) || cast<Instruction>(user)->mayHaveSideEffects() ||
           cast<Instruction>(user)->isTerminator() || (isa<CallInst, LoadInst>(user)) || isResultUsed(*user);
  });
}

class StepLowerer {
 public:
  StepLowerer(Function& function, ArrayRef<PollingLoop> pollingLoops, u32& position)
      : dominators_(function), loops_(dominators_), position_(&position) {
    append_range(blocks_, ReversePostOrderTraversal<Function*>(&function));
    for (const PollingLoop& loop : pollingLoops) {
      if (loop.endless) polls_.insert(loop.reads.begin(), loop.reads.end());
    }
  }

  // All are classified before any is changed.
  void run() {
    order(nullptr);
    for (const Planned& step : plan_) step.loop != nullptr ? lowerTurnEnd(*step.loop) : lower(step);
  }

 private:
  // An instruction, or the end of a loop's turn.
  struct Planned {
    Instruction* instruction;
    ThreadOp op;
    Loop* loop;
  };

  // A loop's steps stay together, so lanes that have left it wait for those that are still in it.
  void order(Loop* loop) {
    const size_t first = plan_.size();
    for (BasicBlock* block : blocks_) {
      Loop* inner = loops_.getLoopFor(block);
      if (inner == loop) {
        for (Instruction& instruction : make_filter_range(*block, thread_call::isStep))
          plan_.push_back({&instruction, opOf(instruction), nullptr});
      } else if (inner != nullptr && inner->getHeader() == block && inner->getParentLoop() == loop) {
        order(inner);
      }
    }
    if (loop != nullptr && plan_.size() > first && !endsEveryTurn(plan_.back(), *loop))
      plan_.push_back({nullptr, {}, loop});
  }

  // Otherwise lanes that skip a branch would begin the next turn ahead of those that take it.
  bool endsEveryTurn(const Planned& last, const Loop& loop) const {
    SmallVector<BasicBlock*> latches;
    loop.getLoopLatches(latches);
    return last.instruction != nullptr && all_of(latches, [&](const BasicBlock* latch) {
             return dominators_.dominates(last.instruction->getParent(), latch);
           });
  }

  ThreadOp opOf(Instruction& instruction) const {
    const SmallVector<MemoryAccess, 2> accesses = accessesOf(instruction);
    const bool marked = instruction.isVolatile() || instruction.isAtomic();
    switch (accesses.empty() ? ScalarOp::Load : accesses.back().op) {
      case ScalarOp::Atomic: return isResultUsed(instruction) ? ThreadOp::Exchange : ThreadOp::Atomic;
      case ScalarOp::LoadBytes: return ThreadOp::LoadBytes;
      case ScalarOp::StoreBytes: return ThreadOp::StoreBytes;
      case ScalarOp::Store: return marked ? ThreadOp::StoreFlag : ThreadOp::Store;
      default:
        if (isa<LoadInst>(instruction) && seedsRetries(instruction)) return ThreadOp::LoadFlag;
        if (marked) return mayDecide(instruction) ? ThreadOp::LoadFlag : ThreadOp::LoadFresh;
        return polls_.contains(&instruction) ? ThreadOp::Poll : ThreadOp::Load;
    }
  }

  void lowerTurnEnd(const Loop& loop) {
    SmallVector<BasicBlock*> latches;
    for (BasicBlock* before : predecessors(loop.getHeader())) {
      if (loop.contains(before) && !is_contained(latches, before)) latches.push_back(before);
    }
    IRBuilder<> builder(SplitBlockPredecessors(loop.getHeader(), latches, ".turn")->getTerminator());
    callRuntime(builder, "__npusan_step_join", builder.getVoidTy(),
                {builder.getInt64(0), builder.getInt32((*position_)++)});
  }

  void lower(const Planned& planned) {
    Instruction& instruction = *planned.instruction;
    IRBuilder<> builder(&instruction);
    SmallVector<Value*> operands = {takeSite(instruction), builder.getInt32((*position_)++)};
    const auto step = [&](const Twine& name, llvm::Type* result) {
      return callRuntime(builder, "__npusan_step_" + name, result, operands);
    };
    const SmallVector<MemoryAccess, 2> accesses = accessesOf(instruction);
    if (StringRef name = thread_call::calleeOf(instruction); name.consume_front(thread_call::kStepPrefix)) {
      append_range(operands, cast<CallInst>(instruction).args());
      instruction.replaceAllUsesWith(step(name, instruction.getType()));
      return void(instruction.eraseFromParent());
    }
    if (accesses.empty()) {
      step("call", builder.getVoidTy());
      builder.SetInsertPoint(instruction.getNextNode());
      callRuntime(builder, "__npusan_thread_return", builder.getVoidTy(), {});
      return;
    }
    if (!isa<MemIntrinsic>(instruction)) operands.push_back(builder.getInt32(indexOf(planned.op)));
    *position_ += isa<MemTransferInst>(instruction) ? 1 : 0;
    redirectAccess(instruction, operands,
                   {"__npusan_step_access", "__npusan_step_copy", "__npusan_step_fill", false});
  }

  DominatorTree dominators_;
  LoopInfo loops_;
  u32* position_;
  std::vector<BasicBlock*> blocks_;
  DenseSet<const Instruction*> polls_;
  std::vector<Planned> plan_;
};

}  // namespace

void lowerThreadStarts(Module& module) {
  for (const StringRef name : {thread_call::kLaunch, thread_call::kGrid}) {
    if (Function* start = module.getFunction(name)) {
      for (User* user : make_early_inc_range(start->users())) lowerThreadStart(*cast<CallInst>(user));
    }
  }
}

void lowerSteps(Function& function, ArrayRef<PollingLoop> pollingLoops, u32& position) {
  function.removeFnAttr(Attribute::Memory);
  StepLowerer(function, pollingLoops, position).run();
}

void lowerThreadIndices(Module& module) {
  static constexpr std::pair<StringLiteral, u64> kVariables[] = {
      {"__npusan_thread_idx", offsetof(model::ThreadIndices, thread)},
      {"__npusan_thread_block_idx", offsetof(model::ThreadIndices, block)},
      {"__npusan_thread_block_dim", offsetof(model::ThreadIndices, threads)},
      {"__npusan_thread_grid_dim", offsetof(model::ThreadIndices, blocks)}};
  DenseMap<Function*, Instruction*> locals;
  for (const auto& [name, offset] : kVariables) {
    GlobalVariable* variable = module.getNamedGlobal(name);
    if (variable == nullptr) continue;
    convertUsersOfConstantsToInstructions(variable);
    for (Use& use : make_early_inc_range(variable->uses())) {
      auto* user = dyn_cast<Instruction>(use.getUser());
      if (user == nullptr) continue;
      Instruction*& local = locals[user->getFunction()];
      IRBuilder<> builder(local != nullptr ? local->getNextNode()
                                           : &user->getFunction()->getEntryBlock().front());
      builder.SetCurrentDebugLocation({});
      if (local == nullptr) {
        local =
            builder.CreateAlloca(builder.getInt64Ty(), builder.getInt32(sizeof(model::ThreadIndices) / 8));
        callRuntime(builder, "__npusan_thread_indices", builder.getVoidTy(), local);
      }
      use.set(builder.CreateConstGEP1_64(builder.getInt8Ty(), local, offset));
    }
  }
}

}  // namespace npusan::pass
