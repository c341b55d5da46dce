#include "compiler_pass/ir/polling.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/loop_dependences.h"
#include "compiler_pass/ir/priming.h"
#include "recorder/records/sync.h"

using namespace llvm;

namespace npusan::pass {
namespace {

using Steps = LoopDependences::Steps;

bool isComparison(const Value* step) {
  return isa<CmpInst, SwitchInst>(step) || (isa<TruncInst>(step) && step->getType()->isIntegerTy(1));
}

// The library reads the cycle counter with inline assembly.
bool readsClock(const Instruction& instruction) {
  if (const table::Overload* intrinsic = intrinsicOf(instruction))
    return intrinsic->row->name == "get_sys_cnt";
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call != nullptr && call->isInlineAsm() &&
         StringRef(cast<InlineAsm>(call->getCalledOperand())->getAsmString()).contains("SYS_CNT");
}

// Code that the loop runs, and that may read anything.
bool isOpaqueCall(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  if (call == nullptr || call->isInlineAsm() || intrinsicOf(instruction) != nullptr) return false;
  const Function* callee = call->getCalledFunction();
  return callee == nullptr || !(callee->isIntrinsic() || callee->getName().starts_with("__npusan"));
}

// Follows an edge for as long as constants decide the way.
class ForcedPath {
 public:
  bool leaves(const Loop& loop, const BasicBlock* from, const BasicBlock* to) {
    SmallPtrSet<const BasicBlock*, 8> seen = {loop.getHeader()};
    while (to != nullptr && loop.contains(to) && seen.insert(to).second) {
      for (const PHINode& phi : to->phis()) known_[&phi] = valueOf(phi.getIncomingValueForBlock(from));
      from = std::exchange(to, successorOf(*to));
    }
    return to != nullptr && !loop.contains(to);
  }

 private:
  const ConstantInt* valueOf(const Value* value) const {
    const auto* constant = dyn_cast<ConstantInt>(value);
    return constant != nullptr ? constant : known_.lookup(value);
  }

  const BasicBlock* successorOf(const BasicBlock& block) const {
    if (const auto* choice = dyn_cast<SwitchInst>(block.getTerminator())) {
      const ConstantInt* value = valueOf(choice->getCondition());
      return value != nullptr ? choice->findCaseValue(value)->getCaseSuccessor() : nullptr;
    }
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch == nullptr || branch->isUnconditional()) return block.getSingleSuccessor();
    const auto* test = dyn_cast<ICmpInst>(branch->getCondition());
    if (test == nullptr) return nullptr;
    const ConstantInt* left = valueOf(test->getOperand(0));
    const ConstantInt* right = valueOf(test->getOperand(1));
    if (left == nullptr || right == nullptr) return nullptr;
    const bool holds = ICmpInst::compare(left->getValue(), right->getValue(), test->getPredicate());
    return branch->getSuccessor(holds ? 0 : 1);
  }

  SmallDenseMap<const Value*, const ConstantInt*> known_;
};

// The blocks after which the loop can go on. A `break` or `return` shares the end of its scope with the rest
// of the turn, so LLVM counts the code before it as part of the loop.
DenseSet<const BasicBlock*> blocksOfATurn(const Loop& loop) {
  DenseSet<const BasicBlock*> found;
  for (SmallVector<const BasicBlock*> pending = {loop.getHeader()}; !pending.empty();) {
    const BasicBlock* block = pending.pop_back_val();
    for (const BasicBlock* before : predecessors(block)) {
      if (loop.contains(before) && !ForcedPath().leaves(loop, before, block) && found.insert(before).second)
        pending.push_back(before);
    }
  }
  return found;
}

class LoopInspector {
 public:
  LoopInspector(const Loop& loop, const DominatorTree& dominators) : loop_(loop), dominators_(dominators) {
    loop.getLoopLatches(latches_);
  }

  std::optional<PollingLoop> inspect() {
    bool onlyWaits = true;
    const DenseSet<const BasicBlock*> turn = blocksOfATurn(loop_);
    for (BasicBlock* block : loop_.blocks()) {
      if (!turn.contains(block)) continue;
      for (Instruction& instruction : *block) {
        if (readsClock(instruction)) clockReads_.push_back(&instruction);
        callsOpaque_ |= isOpaqueCall(instruction);
        if (!classify(instruction) && onlyWaits && runsOnEveryTurn(*block)) onlyWaits = false;
      }
    }
    const std::vector<Read> allReads(gmReads_.begin(), gmReads_.end());
    erase_if(gmReads_,
             [this](const Read& read) { return written_.contains(getUnderlyingObject(read.address, 0)); });
    if (!onlyWaits) gmReads_.clear();
    const auto isFresh = [this](const Read& read) { return readsAfresh(*read.instruction); };
    if (gmReads_.empty() && !callsOpaque_ && none_of(allReads, isFresh)) return std::nullopt;
    const LoopDependences dependences(loop_, dominators_, localStores_);
    const Steps varying = dependences.varying();
    const Steps counted = countedSteps(dependences);
    SmallVector<BasicBlock*> exiting;
    loop_.getExitingBlocks(exiting);
    const Steps decisive = inspectExits(dependences, counted, exiting);
    // A copy decides through the on-chip buffer it fills, a load through its own value.
    const bool decidedOnChip =
        any_of(onChipLoads_, [&](const Value* load) { return decisive.contains(load); });
    for (const auto& [read, address] : gmReads_) {
      const bool decides = read->getType()->isVoidTy() ? decidedOnChip : decisive.contains(read);
      if (!decides || varying.contains(address)) continue;
      result_.reads.push_back(read);
      append_range(result_.reads, readsPriming(loop_, *read, decisive));
    }
    if (result_.reads.empty()) {
      erase_if(exiting, [this](const BasicBlock* block) { return onlyFails(*block); });
      if (!mayDecide(allReads, inspectExits(dependences, counted, exiting))) return std::nullopt;
    }
    for (BasicBlock* latch : latches_) result_.backEdges.emplace_back(latch, loop_.getHeader());
    return result_;
  }

 private:
  struct Read {
    Instruction* instruction;
    Value* address;
  };

  // A library copy picks its path at run time, and the paths that it does not take may write.
  bool runsOnEveryTurn(const BasicBlock& block) const {
    return all_of(latches_, [&](const BasicBlock* latch) { return dominators_.dominates(&block, latch); });
  }

  // Without dcci, a plain load may be served by the core's cache for ever.
  bool readsAfresh(const Instruction& read) const {
    return !isa<LoadInst>(read) || read.isVolatile() || result_.invalidates;
  }

  // As a failed assertion does.
  bool onlyFails(const BasicBlock& exiting) const {
    return all_of(successors(&exiting), [this](const BasicBlock* next) {
      return loop_.contains(next) || isa<UnreachableInst>(next->getTerminator());
    });
  }

  bool mayDecide(ArrayRef<Read> reads, const Steps& decisive) const {
    const auto decides = [&](const Value* step) { return decisive.contains(step); };
    const auto mayComeFromCall = [](const Value* step) {
      return isa<LoadInst>(step) || isOpaqueCall(*cast<Instruction>(step));
    };
    if (callsOpaque_ && any_of(decisive, mayComeFromCall)) return true;
    const bool decidedOnChip = any_of(onChipLoads_, decides);
    return any_of(reads, [&](const Read& read) {
      const Instruction& step = *read.instruction;
      return readsAfresh(step) && (step.getType()->isVoidTy() ? decidedOnChip : decides(&step));
    });
  }

  // False if the instruction does more than wait.
  bool classify(Instruction& instruction) {
    if (const table::Overload* intrinsic = intrinsicOf(instruction))
      return classifyIntrinsic(instruction, *intrinsic);
    for (const MemoryAccess& access : accessesOf(instruction)) {
      if (access.space == Space::Stack) {
        if (access.writes()) localStores_[getUnderlyingObject(*access.pointer, 0)].push_back(&instruction);
      } else if (access.space != Space::GM) {
        if (!access.writes()) onChipLoads_.push_back(&instruction);
      } else if (access.writes()) {
        written_.insert(getUnderlyingObject(*access.pointer, 0));
        return false;
      } else if (isa<LoadInst>(instruction)) {
        gmReads_.push_back({&instruction, *access.pointer});
      }
    }
    return true;
  }

  bool classifyIntrinsic(Instruction& call, const table::Overload& intrinsic) {
    const std::string_view family = intrinsic.form->family;
    if (family == CacheFlush::kName) {
      result_.invalidates = true;
      return true;
    }
    for (unsigned i = 0; i < intrinsic.parameters.size(); ++i) {
      const std::string_view type = intrinsic.parameters[i];
      if (!type.starts_with("__gm__")) continue;
      if (!type.starts_with("__gm__ const")) {
        written_.insert(getUnderlyingObject(call.getOperand(i), 0));
        return false;
      }
      gmReads_.push_back({&call, call.getOperand(i)});
    }
    return family != CrossCoreSignal::kName && family != CrossCoreWait::kName;
  }

  Steps countedSteps(const LoopDependences& dependences) const {
    Steps counters = dependences.counters();
    counters.insert(clockReads_.begin(), clockReads_.end());
    return dependences.dependentsOf(counters);
  }

  // Gives the inputs of the exits' comparisons that no counter takes part in.
  Steps inspectExits(const LoopDependences& dependences, const Steps& counted,
                     ArrayRef<BasicBlock*> exiting) {
    Steps exits;
    for (const BasicBlock* block : exiting) exits.insert(block->getTerminator());
    Steps comparisons;
    for (const Value* step : dependences.inputsOf(exits)) {
      if (counted.contains(step)) {
        result_.endless = false;
      } else if (isComparison(step)) {
        comparisons.insert(step);
      }
    }
    return dependences.inputsOf(comparisons);
  }

  const Loop& loop_;
  const DominatorTree& dominators_;
  SmallVector<BasicBlock*> latches_;
  PollingLoop result_;
  bool callsOpaque_ = false;
  SmallVector<Read> gmReads_;
  DenseSet<const Value*> written_;  // GM objects
  SmallVector<const Value*> onChipLoads_;
  SmallVector<const Value*> clockReads_;
  LoopDependences::LocalStores localStores_;
};

}  // namespace

AnalysisKey PollingLoopAnalysis::Key;

PollingLoopAnalysis::Result PollingLoopAnalysis::run(Function& function, FunctionAnalysisManager& analyses) {
  const DominatorTree& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  Result found;
  for (const Loop* loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (std::optional<PollingLoop> polling = LoopInspector(*loop, dominators).inspect())
      found.push_back(*polling);
  }
  return found;
}

}  // namespace npusan::pass
