#include "compiler_pass/ir/loop_dependences.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace npusan::pass {
namespace {

using Node = LoopDependences::Node;

// Either may be null, for a value from outside the loop.
void depend(Node* dependent, Node* input) {
  if (dependent == nullptr || input == nullptr) return;
  dependent->inputs.push_back(input);
  input->dependents.push_back(dependent);
}

bool isData(const Node* node) { return !node->branches; }

// The graph without its branches, as scc_iterator wants it.
struct DataFlow {
  using NodeRef = const Node*;
  using ChildIteratorType = filter_iterator<const NodeRef*, bool (*)(NodeRef)>;

  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) {
    return make_filter_range(node->inputs, &isData).begin();
  }
  static ChildIteratorType child_end(NodeRef node) { return make_filter_range(node->inputs, &isData).end(); }
};

}  // namespace

LoopDependences::LoopDependences(const Loop& loop, const DominatorTree& dominators, const LocalStores& stores)
    : header_(loop.getHeader()) {
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& step : *block) steps_[&step] = &nodes_.emplace_back(Node{.step = &step});
  }
  DenseMap<const Value*, Node*> locals;
  for (const auto& [local, writers] : stores) {
    Node* group = locals[local] = &nodes_.emplace_back();
    for (const Instruction* store : writers) depend(group, nodeOf(store));
  }
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& step : *block) addStep(step, locals);
  }
  addBranches(loop, dominators);
}

void LoopDependences::addStep(const Instruction& step, const DenseMap<const Value*, Node*>& locals) {
  Node* node = nodeOf(&step);
  for (const Value* operand : step.operand_values()) depend(node, nodeOf(operand));
  const auto* load = dyn_cast<LoadInst>(&step);
  Node* stores = load != nullptr ? locals.lookup(getUnderlyingObject(load->getPointerOperand(), 0)) : nullptr;
  depend(node, stores);
  if (stores != nullptr || (isa<PHINode>(step) && step.getParent() == header_)) state_.insert(&step);
}

// Any branch since the paths parted may choose the values of a block's phis: that of its immediate
// dominator, and those under its siblings in the dominator tree.
void LoopDependences::addBranches(const Loop& loop, const DominatorTree& dominators) {
  const auto branchOf = [this](const BasicBlock* block) {
    return block->getTerminator()->getNumSuccessors() > 1 ? nodeOf(block->getTerminator()) : nullptr;
  };
  DenseMap<const BasicBlock*, Node*> under;
  for (const BasicBlock* block : loop.blocks()) under[block] = &nodes_.emplace_back(Node{.branches = true});
  for (const BasicBlock* block : loop.blocks()) {
    depend(under[block], branchOf(block));
    if (block == header_) continue;
    const DomTreeNode* fork = dominators.getNode(block)->getIDom();
    depend(under[fork->getBlock()], under[block]);
    if (block->phis().empty()) continue;
    Node* choice = &nodes_.emplace_back(Node{.branches = true});
    depend(choice, branchOf(fork->getBlock()));
    for (const DomTreeNode* sibling : fork->children()) {
      if (sibling->getBlock() != block) depend(choice, under.lookup(sibling->getBlock()));
    }
    for (const PHINode& phi : block->phis()) depend(nodeOf(&phi), choice);
  }
}

LoopDependences::Steps LoopDependences::follow(Edges edges, const Steps& from, bool throughBranches) const {
  Steps reached;
  SmallVector<const Node*> pending;
  DenseSet<const Node*> seen;
  for (const Value* step : from) pending.push_back(nodeOf(step));
  while (!pending.empty()) {
    const Node* node = pending.pop_back_val();
    if ((node->branches && !throughBranches) || !seen.insert(node).second) continue;
    if (node->step != nullptr) reached.insert(node->step);
    append_range(pending, node->*edges);
  }
  return reached;
}

LoopDependences::Steps LoopDependences::inputsOf(const Steps& steps) const {
  return follow(&Node::inputs, steps, true);
}

LoopDependences::Steps LoopDependences::dependentsOf(const Steps& steps) const {
  return follow(&Node::dependents, steps, true);
}

LoopDependences::Steps LoopDependences::varying() const { return follow(&Node::dependents, state_, false); }

// A counter lies on one cycle with the arithmetic that uses it.
LoopDependences::Steps LoopDependences::counters() const {
  Node root;
  for (const Value* step : state_) root.inputs.push_back(nodeOf(step));
  Steps found;
  for (auto cycle = scc_iterator<const Node*, DataFlow>::begin(&root); !cycle.isAtEnd(); ++cycle) {
    const SmallPtrSet<const Node*, 8> members(cycle->begin(), cycle->end());
    for (const Node* node : *cycle) {
      if (!isa_and_present<BinaryOperator, GetElementPtrInst, IntrinsicInst>(node->step)) continue;
      for (const Node* input : node->inputs) {
        if (members.contains(input) && state_.contains(input->step)) found.insert(input->step);
      }
    }
  }
  return found;
}

}  // namespace npusan::pass
