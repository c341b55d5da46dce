#include "compiler_pass/lower/variable_slots.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler_pass/ir/annotations.h"

using namespace llvm;

namespace npusan::pass {
namespace {

using Assignments = SmallVector<DbgVariableRecord*>;

// Its stores are volatile, so the optimiser leaves them alone.
void giveSlot(const Assignments& assignments, const DominatorTree& dominators) {
  SmallVector<std::pair<Instruction*, Value*>> stores;
  for (DbgVariableRecord* assignment : assignments) {
    if (assignment->isKillLocation()) continue;
    Value* value = valueAt(*assignment, dominators);
    if (value == nullptr) return;
    stores.emplace_back(placeOfCodeFor(*assignment), value);
  }
  if (stores.empty()) return;
  const DbgVariableRecord& first = *assignments.front();
  BasicBlock& entry = *dominators.getRoot();
  const auto sizeOf = [&entry](const auto& store) {
    return entry.getDataLayout().getTypeStoreSize(store.second->getType());
  };
  if (!all_equal(map_range(stores, sizeOf))) return;
  AllocaInst* slot = IRBuilder<>(&entry, entry.begin()).CreateAlloca(stores.front().second->getType());
  for (const auto& [before, value] : stores)
    IRBuilder<>(before).CreateAlignedStore(value, slot, slot->getAlign(), true);
  const auto* known = *find_if_not(assignments, std::mem_fn(&DbgVariableRecord::isKillLocation));
  entry.insertDbgRecordBefore(DbgVariableRecord::createDVRDeclare(
                                  slot, first.getVariable(), known->getExpression(), first.getDebugLoc()),
                              entry.getFirstNonPHIOrDbgOrAlloca());
  for (DbgVariableRecord* assignment : assignments) assignment->eraseFromParent();
}

void keepVariables(Function& function) {
  MapVector<DebugVariable, Assignments> inRegisters;
  SmallVector<AllocaInst*> onStack;
  for (Instruction& instruction : instructions(function)) {
    for (DbgVariableRecord& record : filterDbgVars(instruction.getDbgRecordRange())) {
      if (record.isDbgValue()) {
        inRegisters[DebugVariable(&record)].push_back(&record);
      } else if (auto* slot = dyn_cast_or_null<AllocaInst>(record.getVariableLocationOp(0))) {
        onStack.push_back(slot);
      }
    }
  }
  if (inRegisters.empty() && onStack.empty()) return;
  const DominatorTree dominators(function);
  for (const auto& [variable, assignments] : inRegisters) giveSlot(assignments, dominators);
  // A variable whose address escapes stays where it is.
  BasicBlock& entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.begin());
  Value* sink = builder.CreateAlloca(builder.getPtrTy());
  for (AllocaInst* slot : onStack) {
    Instruction* before = slot;
    while (isa<AllocaInst>(before)) before = before->getNextNode();
    IRBuilder<>(before).CreateStore(slot, sink, true);
  }
}

}  // namespace

Instruction* placeOfCodeFor(DbgVariableRecord& record) {
  Instruction* before = record.getMarker()->MarkedInstr;
  while (isa<AllocaInst, PHINode>(before)) before = before->getNextNode();
  return before;
}

Value* valueAt(DbgVariableRecord& record, const DominatorTree& dominators) {
  if (record.isKillLocation() || record.hasArgList() || record.getExpression()->isComplex()) return nullptr;
  Value* value = record.getVariableLocationOp(0);
  return dominators.dominates(value, placeOfCodeFor(record)) ? value : nullptr;
}

void keepVariablesInSlots(Module& module) {
  for (Function& function : module) {
    // A thread's stack is small.
    if (!function.isDeclaration() && !isThreadCode(function)) keepVariables(function);
  }
}

}  // namespace npusan::pass
