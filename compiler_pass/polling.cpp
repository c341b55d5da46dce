#include "compiler_pass/polling.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler_pass/accesses.h"
#include "recorder/records/sync.h"

using namespace llvm;

namespace npusan::pass {
namespace {

using Slice = SmallSetVector<Instruction*, 16>;

class LoopInspector {
 public:
  LoopInspector(const Loop& loop, const DominatorTree& dominators) : loop_(loop), dominators_(dominators) {}

  std::optional<PollingLoop> inspect() {
    for (BasicBlock* block : loop_.blocks()) {
      for (Instruction& instruction : *block) {
        if (!classify(instruction) && runsOnEveryTurn(*block)) return std::nullopt;
      }
    }
    if (gmReads_.empty()) return std::nullopt;
    for (const auto& [read, address] : gmReads_) {
      if (written_.contains(getUnderlyingObject(address, 0))) continue;
      if (none_of(sliceOf(address, false), [this](Instruction* step) { return carriesState(*step); })) {
        result_.reads.push_back(read);
      }
    }
    if (result_.reads.empty()) return std::nullopt;
    SmallVector<BasicBlock*> blocks;
    loop_.getExitingBlocks(blocks);
    Slice decisive;
    for (BasicBlock* exiting : blocks) inspectExit(*exiting->getTerminator(), decisive);
    // A copy decides through the on-chip buffer it fills, a load through its own value.
    const bool decidedOnChip =
        any_of(decisive, [this](Instruction* step) { return onChipLoads_.contains(step); });
    erase_if(result_.reads, [&](Instruction* read) {
      return read->getType()->isVoidTy() ? !decidedOnChip : !decisive.contains(read);
    });
    if (result_.reads.empty()) return std::nullopt;
    blocks.clear();
    loop_.getLoopLatches(blocks);
    for (BasicBlock* latch : blocks) result_.backEdges.emplace_back(latch, loop_.getHeader());
    return result_;
  }

 private:
  // A library copy picks its path at run time, and the paths that it does not take may write.
  bool runsOnEveryTurn(const BasicBlock& block) const {
    SmallVector<BasicBlock*> latches;
    loop_.getLoopLatches(latches);
    return all_of(latches, [&](const BasicBlock* latch) { return dominators_.dominates(&block, latch); });
  }

  // False if the instruction does more than wait.
  bool classify(Instruction& instruction) {
    if (const table::Overload* intrinsic = intrinsicOf(instruction))
      return classifyIntrinsic(instruction, *intrinsic);
    for (const MemoryAccess& access : accessesOf(instruction)) {
      if (access.space == Space::Stack) {
        if (access.writes()) localStores_[getUnderlyingObject(*access.pointer, 0)].push_back(&instruction);
      } else if (access.space != Space::GM) {
        if (!access.writes()) onChipLoads_.insert(&instruction);
      } else if (access.writes()) {
        written_.insert(getUnderlyingObject(*access.pointer, 0));
        return false;
      } else if (isa<LoadInst>(instruction)) {
        gmReads_.emplace_back(&instruction, *access.pointer);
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
      gmReads_.emplace_back(&call, call.getOperand(i));
    }
    return family != CrossCoreSignal::kName && family != CrossCoreWait::kName;
  }

  // Adds the inputs of the exit's comparisons that no counter takes part in.
  void inspectExit(Instruction& branch, Slice& decisive) {
    const auto counts = [this](Instruction* step) {
      const auto [known, added] = counters_.try_emplace(step);
      if (added) known->second = isCounter(*step);
      return known->second;
    };
    for (Instruction* step : sliceOf(&branch)) {
      if (decisive.contains(step) || !inspected_.insert(step).second) continue;
      if (counts(step)) result_.endless = false;
      if (!isa<CmpInst, SwitchInst>(step) && !(isa<TruncInst>(step) && step->getType()->isIntegerTy(1)))
        continue;
      if (const Slice inputs = sliceOf(step); none_of(inputs, counts)) decisive.set_union(inputs);
    }
  }

  bool carriesState(Instruction& step) const {
    return isa<PHINode>(step) ? step.getParent() == loop_.getHeader() : !storesFeeding(step).empty();
  }

  // State that is computed from its own earlier value.
  bool isCounter(Instruction& step) const {
    return carriesState(step) && any_of(sliceOf(&step, false), [&step](const Instruction* input) {
             return isa<BinaryOperator, GetElementPtrInst, IntrinsicInst>(input) &&
                    is_contained(input->operands(), &step);
           });
  }

  ArrayRef<Instruction*> storesFeeding(Instruction& step) const {
    const auto* load = dyn_cast<LoadInst>(&step);
    if (load == nullptr) return {};
    const auto stores = localStores_.find(getUnderlyingObject(load->getPointerOperand(), 0));
    return stores == localStores_.end() ? ArrayRef<Instruction*>() : stores->second;
  }

  // Any branch since the paths parted may choose the values of a block's phis.
  ArrayRef<Instruction*> branchesInto(const BasicBlock& join) const {
    const auto [known, added] = branches_.try_emplace(&join);
    if (!added) return known->second;
    const BasicBlock* fork = dominators_.getNode(&join)->getIDom()->getBlock();
    for (BasicBlock* block : loop_.blocks()) {
      const bool between = dominators_.dominates(fork, block) && !dominators_.dominates(&join, block);
      if (between && block->getTerminator()->getNumSuccessors() > 1)
        known->second.push_back(block->getTerminator());
    }
    return known->second;
  }

  // The instructions of the loop that a value depends on, itself included.
  Slice sliceOf(Value* value, bool throughBranches = true) const {
    Slice slice;
    const auto add = [&](Value* input) {
      auto* instruction = dyn_cast<Instruction>(input);
      if (instruction != nullptr && loop_.contains(instruction)) slice.insert(instruction);
    };
    SmallPtrSet<const BasicBlock*, 16> joins;
    add(value);
    for (size_t next = 0; next < slice.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
      Instruction* step = slice[next];
      for_each(step->operand_values(), add);
      for_each(storesFeeding(*step), add);
      if (throughBranches && isa<PHINode>(step) && step->getParent() != loop_.getHeader()) {
        if (joins.insert(step->getParent()).second) for_each(branchesInto(*step->getParent()), add);
      }
    }
    return slice;
  }

  const Loop& loop_;
  const DominatorTree& dominators_;
  PollingLoop result_;
  SmallVector<std::pair<Instruction*, Value*>> gmReads_;  // and their addresses
  DenseSet<const Value*> written_;                        // GM objects
  DenseSet<const Instruction*> onChipLoads_;
  // Answers already worked out: a library's server loop has thousands of blocks.
  DenseSet<const Instruction*> inspected_;
  DenseMap<const Instruction*, bool> counters_;
  mutable DenseMap<const BasicBlock*, SmallVector<Instruction*, 2>> branches_;
  DenseMap<const Value*, SmallVector<Instruction*, 2>> localStores_;
};

}  // namespace

std::vector<PollingLoop> findPollingLoops(Function& function) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<PollingLoop> found;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    if (std::optional<PollingLoop> polling = LoopInspector(*loop, dominators).inspect())
      found.push_back(*polling);
  }
  return found;
}

}  // namespace npusan::pass
