#include "compiler_pass/marks/provenance.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/marks/marks.h"
#include "compiler_pass/marks/vector_functions.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The addresses that were worked out from one tag's, and from no other's. A pointer that is turned into an
// integer and back is new: that is how a library lays out scratch space behind a tile.
class TaggedAddresses {
 public:
  explicit TaggedAddresses(ArrayRef<CallInst*> tags) {
    for (CallInst* tag : tags) assign(tag, tag);
    spread();
    // A choice may have had inputs that were not reached yet, but in the end it needs a tag on every path.
    SmallVector<Value*> doubtful;
    for (const auto& [value, tag] : tags_) {
      if (any_of(choicesOf(value), [this](Value* choice) { return !tags_.contains(choice); }))
        doubtful.push_back(value);
    }
    for (Value* value : doubtful) assign(value, nullptr);
    spread();
  }

  CallInst* tagOf(Value* address) const { return tags_.lookup(address); }

 private:
  static SmallVector<Value*, 2> choicesOf(Value* value) {
    if (auto* phi = dyn_cast<PHINode>(value)) return SmallVector<Value*, 2>(phi->incoming_values());
    if (auto* select = dyn_cast<SelectInst>(value)) return {select->getTrueValue(), select->getFalseValue()};
    return {};
  }

  void assign(Value* value, CallInst* tag) {
    const auto [known, added] = tags_.try_emplace(value, tag);
    if (!added && (known->second == tag || known->second == nullptr)) return;
    if (!added) known->second = nullptr;
    changed_.push_back(value);
  }

  void spread() {
    while (!changed_.empty()) {
      Value* value = changed_.pop_back_val();
      for (User* user : value->users()) {
        const bool adds =
            isa<BinaryOperator>(user) && cast<BinaryOperator>(user)->getOpcode() == Instruction::Add;
        if (adds || isa<GetElementPtrInst, PHINode, SelectInst, IntToPtrInst>(user))
          assign(user, tagOf(value));
      }
    }
  }

  DenseMap<Value*, CallInst*> tags_;  // null if it depends on the path
  SmallVector<Value*> changed_;
};

void markTileOperands(Instruction& instruction, const TaggedAddresses& addresses) {
  SmallSetVector<Value*, 4> pointers;
  if (intrinsicOf(instruction) != nullptr) {
    pointers.insert(cast<CallBase>(instruction).arg_begin(), cast<CallBase>(instruction).arg_end());
  } else if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
    pointers.insert(pointer);
  }
  bool first = true;
  for (Value* pointer : pointers) {
    CallInst* tile = addresses.tagOf(pointer);
    if (tile == nullptr) continue;
    IRBuilder<> builder(&instruction);
    addMark(builder, "tile",
            {builder.getInt32(std::exchange(first, false) ? 1 : 0),
             builder.getInt32(tile->getType()->getPointerAddressSpace()),
             builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
             builder.CreatePtrToInt(tile, builder.getInt64Ty()), tile->getArgOperand(1)});
  }
}

CallInst* sliceAt(Value* address) {
  while (isa<PtrToIntInst, IntToPtrInst>(address)) address = cast<Instruction>(address)->getOperand(0);
  CallInst* slice = asTag(address, Tag::Slice);
  return slice != nullptr && slice->arg_size() > 1 ? slice : nullptr;
}

// Null unless the instruction loads or stores a register.
Value* addressOfRegisterTransfer(Instruction& instruction) {
  constexpr unsigned kAddressOperand = 3;
  const table::Overload* intrinsic = intrinsicOf(instruction);
  const std::string_view family = intrinsic != nullptr ? intrinsic->form->family : "";
  return family == RegisterLoad::kName || family == RegisterStore::kName
             ? instruction.getOperand(kAddressOperand)
             : nullptr;
}

void markArray(Instruction& access, Value* address) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(address, objects, nullptr, 0);
  const auto* array = objects.size() == 1 ? dyn_cast<GlobalVariable>(objects.front()) : nullptr;
  IRBuilder<> builder(&access);
  if (array == nullptr || array->isDeclaration()) {
    addMark(builder, "array", {builder.getInt64(0), builder.getInt64(0)});
    return;
  }
  addMark(builder, "array",
          {builder.CreatePtrToInt(const_cast<GlobalVariable*>(array), builder.getInt64Ty()),
           builder.getInt64(access.getDataLayout().getTypeAllocSize(array->getValueType()))});
}

}  // namespace

void tieRegistersToBuffers(Module& module) {
  if (!usesVectorRegisters(module)) return removeTags(module, Tag::Pointer);
  const TaggedAddresses addresses(tagsOf(module, Tag::Pointer));
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      Value* address = addressOfRegisterTransfer(instruction);
      if (address == nullptr) continue;
      if (CallInst* tensor = addresses.tagOf(address)) {
        IRBuilder<> builder(&instruction);
        addMark(builder, "local_tensor", SmallVector<Value*>(drop_begin(tensor->args())));
      } else {
        markArray(instruction, address);
      }
    }
  }
  removeTags(module, Tag::Pointer);
}

void tieAccessesToTiles(Module& module) {
  const SmallVector<CallInst*> tags = tagsOf(module, Tag::Tile);
  if (tags.empty()) return;
  const TaggedAddresses addresses(tags);
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) markTileOperands(instruction, addresses);
  }
  removeTags(module, Tag::Tile);
}

void tieSlicesToTensors(Module& module) {
  for (const auto& [hook, place] : {std::pair("local_tensor", 3), std::pair("global_tensor", 2)}) {
    for (CallInst* operand : marksOf(module, hook)) {
      Value* address = operand->getArgOperand(place);
      Value* whole = address;
      while (const CallInst* slice = sliceAt(whole)) whole = slice->getArgOperand(1);
      if (whole == address) continue;
      IRBuilder<> builder(operand);
      Value* distance = builder.CreateSub(address, builder.CreateBitOrPointerCast(whole, address->getType()));
      operand->setArgOperand(operand->arg_size() - 1, builder.CreateSExt(distance, builder.getInt64Ty()));
    }
  }
  removeTags(module, Tag::Slice);
}

}  // namespace npusan::pass
