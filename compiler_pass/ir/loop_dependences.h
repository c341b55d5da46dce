// What depends on what among the instructions of one loop. Every query is linear in the loop's size:
// a library's server loop, once inlined, has thousands of blocks.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <deque>

namespace npusan::pass {

// An instruction depends on its operands, a load on the loop's stores to the same local, and a phi
// on the branches that choose its value.
class LoopDependences {
 public:
  using Steps = llvm::DenseSet<const llvm::Value*>;
  using LocalStores = llvm::DenseMap<const llvm::Value*, llvm::SmallVector<llvm::Instruction*, 2>>;

  LoopDependences(const llvm::Loop& loop, const llvm::DominatorTree& dominators, const LocalStores& stores);

  // What is computed from state that one turn hands to the next. Branches do not count here.
  Steps varying() const;
  // State that is computed from its own earlier value.
  Steps counters() const;

  // Both include `steps`.
  Steps inputsOf(const Steps& steps) const;
  Steps dependentsOf(const Steps& steps) const;

  // Without a step, it stands for a group of stores or of branches.
  struct Node {
    const llvm::Instruction* step = nullptr;
    bool branches = false;
    llvm::SmallVector<const Node*, 2> inputs;
    llvm::SmallVector<const Node*, 2> dependents;
  };

 private:
  using Edges = llvm::SmallVector<const Node*, 2> Node::*;

  Node* nodeOf(const llvm::Value* value) const { return steps_.lookup(value); }
  void addStep(const llvm::Instruction& step, const llvm::DenseMap<const llvm::Value*, Node*>& locals);
  void addBranches(const llvm::Loop& loop, const llvm::DominatorTree& dominators);
  Steps follow(Edges edges, const Steps& from, bool throughBranches) const;

  const llvm::BasicBlock* header_;
  std::deque<Node> nodes_;
  llvm::DenseMap<const llvm::Value*, Node*> steps_;
  Steps state_;
};

}  // namespace npusan::pass
