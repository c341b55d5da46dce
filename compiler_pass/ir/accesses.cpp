#include "compiler_pass/ir/accesses.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace npusan::pass {
namespace {

bool isProgramMemory(const Value* object) {
  const auto* argument = dyn_cast<Argument>(object);
  const auto* intrinsic = dyn_cast<IntrinsicInst>(object);
  return isa<AllocaInst, GlobalValue>(object) ||
         (argument != nullptr &&
          (argument->hasByValAttr() || argument->getParent()->hasFnAttribute(kTakesProgramMemory))) ||
         (intrinsic != nullptr && intrinsic->getIntrinsicID() == Intrinsic::threadlocal_address);
}

Space spaceOf(const Value* pointer) {
  if (const unsigned space = pointer->getType()->getPointerAddressSpace(); isOnChip(space)) {
    return static_cast<Space>(space);
  }
  SmallVector<const Value*, 4> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  // A cast can drop the qualifier of an on-chip pointer.
  for (const Value* object : objects) {
    if (const unsigned space = object->getType()->getPointerAddressSpace(); isOnChip(space)) {
      return static_cast<Space>(space);
    }
  }
  return all_of(objects, isProgramMemory) ? Space::Stack : Space::GM;
}

MemoryAccess accessThrough(Use& pointer, Value* size, ScalarOp op) {
  return {&pointer, size, op, spaceOf(pointer)};
}

// A packed struct's member promises no alignment, so it is an access to plain bytes.
MemoryAccess valueAccess(Use& pointer, llvm::Type* type, Align alignment, ScalarOp aligned,
                         ScalarOp unaligned) {
  const u64 size = cast<Instruction>(pointer.getUser())->getDataLayout().getTypeStoreSize(type);
  const bool natural = isPowerOf2_64(size) && alignment.value() >= size;
  return accessThrough(pointer, ConstantInt::get(llvm::Type::getInt64Ty(type->getContext()), size),
                       natural ? aligned : unaligned);
}

}  // namespace

SmallVector<MemoryAccess, 2> accessesOf(Instruction& instruction) {
  using enum ScalarOp;
  if (auto* load = dyn_cast<LoadInst>(&instruction)) {
    // SROA splits a struct copy into loads of this name, padding and unused members included.
    const ScalarOp op = load->getName().contains("copyload") ? LoadBytes : Load;
    return {valueAccess(load->getOperandUse(0), load->getType(), load->getAlign(), op, LoadBytes)};
  }
  if (auto* store = dyn_cast<StoreInst>(&instruction)) {
    return {valueAccess(store->getOperandUse(1), store->getValueOperand()->getType(), store->getAlign(),
                        Store, StoreBytes)};
  }
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return {valueAccess(instruction.getOperandUse(0), instruction.getOperand(1)->getType(), Align(), Atomic,
                        Atomic)};
  }
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction)) {
    return {accessThrough(copy->getRawSourceUse(), copy->getLength(), LoadBytes),
            accessThrough(copy->getRawDestUse(), copy->getLength(), StoreBytes)};
  }
  if (auto* fill = dyn_cast<MemSetInst>(&instruction)) {
    return {accessThrough(fill->getRawDestUse(), fill->getLength(), StoreBytes)};
  }
  return {};
}

bool pollsSsBuffer(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return load != nullptr && load->isVolatile() && spaceOf(load->getPointerOperand()) == Space::SSBUF;
}

const table::Overload* intrinsicOf(const Instruction& instruction) {
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr ? table::findIntrinsic(callee->getName()) : nullptr;
}

}  // namespace npusan::pass
