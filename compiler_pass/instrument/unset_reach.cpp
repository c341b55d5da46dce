#include "compiler_pass/instrument/unset_reach.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr i64 kAnywhere = i64{1} << 40U;

// The least and the greatest offset that a pointer may have.
struct Offsets {
  i64 least = 0;
  i64 most = 0;
};

Offsets offsetsAfter(const GetElementPtrInst& step, Offsets offsets) {
  const DataLayout& layout = step.getDataLayout();
  llvm::Type* outer = nullptr;
  for (auto index = gep_type_begin(step); index != gep_type_end(step);
       outer = index.getIndexedType(), ++index) {
    if (const auto* constant = dyn_cast<ConstantInt>(index.getOperand())) {
      const i64 number = std::clamp(constant->getSExtValue(), -kAnywhere, kAnywhere);
      const i64 bytes = index.isStruct()
                            ? layout.getStructLayout(index.getStructType())->getElementOffset(number)
                            : number * index.getSequentialElementStride(layout);
      offsets = {offsets.least + bytes, offsets.most + bytes};
    } else if (outer != nullptr && outer->isArrayTy() && outer->getArrayNumElements() > 0) {
      offsets.most += (outer->getArrayNumElements() - 1) * index.getSequentialElementStride(layout);
    } else {
      offsets = {-kAnywhere, kAnywhere};
    }
  }
  return offsets;
}

void gatherAccesses(Value& pointer, Offsets offsets, Slot& slot) {
  for (const Use& use : pointer.uses()) {
    auto* user = cast<Instruction>(use.getUser());
    const auto add = [&](std::vector<SlotAccess>& list, i64 size) {
      list.push_back({user, &pointer, offsets.least, offsets.most + size,
                      offsets.least == offsets.most && size != kAnywhere});
    };
    if (auto* step = dyn_cast<GetElementPtrInst>(user)) {
      gatherAccesses(*step, offsetsAfter(*step, offsets), slot);
    } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      add(isa<LoadInst>(user) ? slot.reads : slot.writes,
          user->getDataLayout().getTypeStoreSize(getLoadStoreType(user)));
    } else if (const auto* bulk = dyn_cast<MemIntrinsic>(user)) {
      const auto* length = dyn_cast<ConstantInt>(bulk->getLength());
      add(use.getOperandNo() == 0 ? slot.writes : slot.reads,
          length != nullptr ? length->getLimitedValue(kAnywhere) : kAnywhere);
    } else if (!user->isLifetimeStartOrEnd() && !isa<ICmpInst>(user)) {
      slot.escapes = true;
    }
  }
}

// What a call gives, or inline assembly, counts as set whatever it was given.
bool computesFrom(const Instruction& user) {
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&user))
    return intrinsic->doesNotAccessMemory() && !user.getType()->isVoidTy();
  if (isa<InsertElementInst, ExtractElementInst>(user)) return isa<ConstantInt>(user.operands().end()[-1]);
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, PHINode, GetElementPtrInst,
             FreezeInst, InsertValueInst, ExtractValueInst>(user);
}

}  // namespace

UnsetReach::UnsetReach(ArrayRef<Instruction*> markers, const DominatorTree& dominators)
    : values(markers.begin(), markers.end()), dominators_(&dominators) {
  for (size_t next = 0; next < values.size() || !copies_.empty();) {
    if (!copies_.empty()) {
      MemTransferInst* copy = copies_.pop_back_val();
      write(*copy, copy->getRawDest());
      continue;
    }
    for (Use& use : values[next++]->uses()) follow(use);
  }
}

void UnsetReach::follow(Use& use) {
  auto* user = cast<Instruction>(use.getUser());
  if (computesFrom(*user)) {
    values.insert(user);
  } else if (isa<StoreInst>(user) && use.getOperandNo() == 0 && !use->getType()->isAggregateType()) {
    write(*user, user->getOperand(1));
  } else if (isa<MemSetInst>(user) && use.getOperandNo() == 1) {
    write(*user, user->getOperand(0));
  }
}

void UnsetReach::write(Instruction& instruction, Value* pointer) {
  while (auto* step = dyn_cast<GetElementPtrInst>(pointer)) pointer = step->getPointerOperand();
  auto* variable = dyn_cast<AllocaInst>(pointer);
  if (variable == nullptr || !variable->isStaticAlloca()) return;
  const auto [known, added] = slots.try_emplace(variable);
  Slot& slot = known->second;
  if (added) gatherAccesses(*variable, {}, slot);
  SlotAccess& written =
      *find_if(slot.writes, [&](const SlotAccess& access) { return access.instruction == &instruction; });
  written.reached = true;

  SmallVector<const SlotAccess*> later;
  for (const SlotAccess& other : slot.writes) {
    if (other.exact && other.meets(written) && dominators_->dominates(&instruction, other.instruction))
      later.push_back(&other);
  }
  for (SlotAccess& read : slot.reads) {
    if (read.reached || !read.meets(written)) continue;
    const auto comesBetween = [&](const SlotAccess* other) {
      return other->begin <= std::max(read.begin, written.begin) &&
             std::min(read.end, written.end) <= other->end &&
             dominators_->dominates(other->instruction, read.instruction);
    };
    if (any_of(later, comesBetween)) continue;
    if (auto* copy = dyn_cast<MemTransferInst>(read.instruction)) {
      read.reached = true;
      copies_.push_back(copy);
    } else if (llvm::Type* type = read.instruction->getType(); !type->isAggregateType()) {
      // Unseen writes are told by their values, and one in an array of small numbers may be any.
      const bool tellsLittle = slot.escapes && !isa<StoreInst>(instruction) &&
                               instruction.getDataLayout().getTypeStoreSize(type) < 4;
      read.reached = !tellsLittle;
      if (read.reached) values.insert(read.instruction);
    }
  }
}

}  // namespace npusan::pass
