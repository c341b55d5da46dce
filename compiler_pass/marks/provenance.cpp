#include "compiler_pass/marks/provenance.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/marks/marks.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The addresses that were worked out from one tile's pointer, and from no other's. One that is built from
// an integer is new: that is how a library lays out scratch space behind a tile.
class TileAddresses {
 public:
  explicit TileAddresses(ArrayRef<CallInst*> tags) {
    for (CallInst* tile : tags) assign(tile, tile);
    spread();
    // A choice may have had inputs that were not reached yet, but in the end it needs a tile on every path.
    SmallVector<Value*> doubtful;
    for (const auto& [value, tile] : tiles_) {
      if (any_of(choicesOf(value), [this](Value* choice) { return !tiles_.contains(choice); }))
        doubtful.push_back(value);
    }
    for (Value* value : doubtful) assign(value, nullptr);
    spread();
  }

  CallInst* tileOf(Value* address) const { return tiles_.lookup(address); }

 private:
  static SmallVector<Value*, 2> choicesOf(Value* value) {
    if (auto* phi = dyn_cast<PHINode>(value)) return SmallVector<Value*, 2>(phi->incoming_values());
    if (auto* select = dyn_cast<SelectInst>(value)) return {select->getTrueValue(), select->getFalseValue()};
    return {};
  }

  void assign(Value* value, CallInst* tile) {
    const auto [known, added] = tiles_.try_emplace(value, tile);
    if (!added && (known->second == tile || known->second == nullptr)) return;
    if (!added) known->second = nullptr;
    changed_.push_back(value);
  }

  void spread() {
    while (!changed_.empty()) {
      Value* value = changed_.pop_back_val();
      for (User* user : value->users()) {
        if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) assign(user, tileOf(value));
      }
    }
  }

  DenseMap<Value*, CallInst*> tiles_;  // null if it depends on the path
  SmallVector<Value*> changed_;
};

void markTileOperands(Instruction& instruction, const TileAddresses& addresses) {
  SmallSetVector<Value*, 4> pointers;
  if (intrinsicOf(instruction) != nullptr) {
    pointers.insert(cast<CallBase>(instruction).arg_begin(), cast<CallBase>(instruction).arg_end());
  } else if (Value* pointer = getLoadStorePointerOperand(&instruction)) {
    pointers.insert(pointer);
  }
  bool first = true;
  for (Value* pointer : pointers) {
    CallInst* tile = addresses.tileOf(pointer);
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

}  // namespace

void tieAccessesToTiles(Module& module) {
  const SmallVector<CallInst*> tags = tagsOf(module, Tag::Tile);
  if (tags.empty()) return;
  const TileAddresses addresses(tags);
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
