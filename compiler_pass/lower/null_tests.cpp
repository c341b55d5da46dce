#include "compiler_pass/lower/null_tests.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "recorder/chip/hardware.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// `at` is where the pointer is available.
Value* isNullAt(Value* pointer, Instruction* at, DenseMap<Value*, Value*>& merged) {
  IRBuilder<> builder(at);
  if (isa<GetElementPtrInst>(pointer)) return builder.getFalse();
  auto* phi = dyn_cast<PHINode>(pointer);
  if (phi == nullptr) return builder.CreateIsNull(pointer);
  if (Value* known = merged.lookup(phi)) return known;
  PHINode* result = PHINode::Create(builder.getInt1Ty(), phi->getNumIncomingValues(), "", phi->getIterator());
  merged[phi] = result;
  for (BasicBlock* from : phi->blocks()) {
    const bool repeats = result->getBasicBlockIndex(from) >= 0;
    result->addIncoming(repeats
                            ? result->getIncomingValueForBlock(from)
                            : isNullAt(phi->getIncomingValueForBlock(from), from->getTerminator(), merged),
                        from);
  }
  return result;
}

}  // namespace

void lowerSsBufferNullTests(Function& function) {
  SmallVector<ICmpInst*> tests;
  for (Instruction& instruction : instructions(function)) {
    auto* test = dyn_cast<ICmpInst>(&instruction);
    const auto* null =
        test != nullptr && test->isEquality() ? dyn_cast<ConstantPointerNull>(test->getOperand(1)) : nullptr;
    if (null != nullptr && null->getType()->getAddressSpace() == indexOf(Space::SSBUF)) tests.push_back(test);
  }
  DenseMap<Value*, Value*> merged;
  for (ICmpInst* test : tests) {
    test->setOperand(0, isNullAt(test->getOperand(0), test, merged));
    test->setOperand(1, ConstantInt::getTrue(function.getContext()));
  }
}

}  // namespace npusan::pass
