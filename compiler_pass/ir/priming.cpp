#include "compiler_pass/ir/priming.h"

#include <llvm/ADT/SetVector.h>

#include "compiler_pass/ir/accesses.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// Such a read is near its loop, and its address is a short expression.
constexpr size_t kMostSearched = 64;
constexpr unsigned kDeepestAddress = 8;

// No common subexpressions have been merged yet.
bool computedAlike(const Value* a, const Value* b, unsigned depth = kDeepestAddress) {
  if (a == b) return true;
  const auto* first = dyn_cast<Instruction>(a);
  const auto* second = dyn_cast<Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || isa<PHINode, AllocaInst>(first) ||
      !first->isSameOperationAs(second))
    return false;
  return std::equal(first->op_begin(), first->op_end(), second->op_begin(),
                    [depth](const Value* x, const Value* y) { return computedAlike(x, y, depth - 1); });
}

// A load's first operand is its address, and so is that of ld_dev, whose second is an offset. A copy's first
// two are its destination and its source.
bool readsAlike(const Instruction& read, const Instruction& poll) {
  if (isa<LoadInst>(read) && isa<LoadInst>(poll))
    return computedAlike(read.getOperand(0), poll.getOperand(0));
  const table::Overload* intrinsic = intrinsicOf(read);
  if (intrinsic == nullptr || intrinsic != intrinsicOf(poll)) return false;
  return computedAlike(read.getOperand(0), poll.getOperand(0)) &&
         computedAlike(read.getOperand(1), poll.getOperand(1));
}

SmallVector<Instruction*, 1> copiesBefore(const Loop& loop, const Instruction& poll) {
  SmallVector<Instruction*, 1> copies;
  SetVector<BasicBlock*> blocks;
  const auto addPredecessors = [&](BasicBlock* block) {
    for (BasicBlock* before : predecessors(block)) {
      if (!loop.contains(before)) blocks.insert(before);
    }
  };
  addPredecessors(loop.getHeader());
  for (size_t next = 0; next < std::min(blocks.size(), kMostSearched); ++next) {
    const auto lastFirst = reverse(*blocks[next]);
    const auto copy = find_if(lastFirst, [&poll](const Instruction& step) { return readsAlike(step, poll); });
    if (copy != lastFirst.end()) {
      copies.push_back(&*copy);
    } else {
      addPredecessors(blocks[next]);
    }
  }
  return copies;
}

}  // namespace

SmallVector<Instruction*, 1> readsPriming(const Loop& loop, const Instruction& poll,
                                          const LoopDependences::Steps& decisive) {
  if (poll.getType()->isVoidTy()) return copiesBefore(loop, poll);
  SetVector<Instruction*> inputs;
  const auto addInputsOf = [&](const Instruction& step) {
    for (Value* operand : step.operands()) {
      if (auto* input = dyn_cast<Instruction>(operand); input != nullptr && !loop.contains(input))
        inputs.insert(input);
    }
  };
  for (const PHINode& state : loop.getHeader()->phis()) {
    if (decisive.contains(&state)) addInputsOf(state);
  }
  SmallVector<Instruction*, 1> reads;
  for (size_t next = 0; next < std::min(inputs.size(), kMostSearched); ++next) {
    Instruction* input = inputs[next];
    if (readsAlike(*input, poll)) {
      reads.push_back(input);
    } else if (!input->mayReadOrWriteMemory()) {
      addInputsOf(*input);
    }
  }
  return reads;
}

}  // namespace npusan::pass
