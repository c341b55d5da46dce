#include "compiler_pass/instrument/referents.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace npusan::pass {
namespace {

// Null unless the slot is written once, and otherwise only read.
Value* soleValueIn(Value* slot) {
  if (!isa_and_nonnull<AllocaInst>(slot)) return nullptr;
  Value* value = nullptr;
  for (User* user : slot->users()) {
    if (isa<LoadInst>(user) || cast<Instruction>(user)->isLifetimeStartOrEnd()) continue;
    auto* store = dyn_cast<StoreInst>(user);
    if (store == nullptr || store->getPointerOperand() != slot || value != nullptr) return nullptr;
    value = store->getValueOperand();
  }
  return value;
}

// The local that an address is in, and its offset there.
std::pair<AllocaInst*, int64_t> localAt(Value* address, const DataLayout& layout) {
  int64_t total = 0;
  for (SmallPtrSet<Value*, 4> seen;
       address != nullptr && address->getType()->isPointerTy() && seen.insert(address).second;) {
    APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
    address = address->stripAndAccumulateConstantOffsets(layout, offset, true);
    total += offset.getSExtValue();
    auto* load = dyn_cast<LoadInst>(address);
    if (load == nullptr) return {dyn_cast<AllocaInst>(address), total};
    address = soleValueIn(load->getPointerOperand());
  }
  return {};
}

// The reference would otherwise be listed beside its stand-in, as optimised out.
void stopRetaining(DILocalVariable& variable) {
  DISubprogram* function = variable.getScope()->getSubprogram();
  SmallVector<Metadata*> kept;
  for (DINode* node : function->getRetainedNodes()) {
    if (node != &variable) kept.push_back(node);
  }
  function->replaceRetainedNodes(MDNode::get(variable.getContext(), kept));
}

void describeReferent(DbgVariableRecord& record, const DataLayout& layout) {
  DILocalVariable& reference = *record.getVariable();
  const auto* type = dyn_cast_or_null<DIDerivedType>(reference.getType());
  if (type == nullptr || type->getTag() != dwarf::DW_TAG_reference_type || record.hasArgList() ||
      record.getExpression()->getNumElements() > 0)
    return;
  Value* location = record.getVariableLocationOp(0);
  const auto [local, offset] = localAt(record.isDbgDeclare() ? soleValueIn(location) : location, layout);
  if (local == nullptr || offset < 0) return;
  LLVMContext& context = reference.getContext();
  auto* object =
      DILocalVariable::get(context, reference.getScope(), reference.getName(), reference.getFile(),
                           reference.getLine(), type->getBaseType(), 0, reference.getFlags(), 0, nullptr);
  DIExpression* place = DIExpression::prepend(record.getExpression(), DIExpression::ApplyOffset, offset);
  record.getMarker()->insertDbgRecord(
      DbgVariableRecord::createDVRDeclare(local, object, place, record.getDebugLoc()), &record);
  stopRetaining(reference);
  record.eraseFromParent();
}

}  // namespace

void describeReferents(Function& function) {
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : make_early_inc_range(filterDbgVars(instruction.getDbgRecordRange())))
      describeReferent(record, function.getDataLayout());
  }
}

}  // namespace npusan::pass
