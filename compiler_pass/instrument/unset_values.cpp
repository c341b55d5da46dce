#include "compiler_pass/instrument/unset_values.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kUnsetPrefix = "__npusan_unset.";
constexpr StringLiteral kUnsetName = "npusan.unset";
constexpr StringLiteral kWrittenStore = "npusan.written";
// Of a longer array of structs, no member is watched.
constexpr u64 kMostUnrolledStructs = 64;

// Clang's own slots have a dot in their name, or one of a few fixed names.
bool isUserVariable(const AllocaInst& slot) {
  const StringRef name = slot.getName().rtrim("0123456789");
  return slot.isStaticAlloca() && !name.empty() && !name.contains('.') &&
         !is_contained({"retval", "coerce", "nrvo"}, name) &&
         !(name == "tmp" && slot.getAllocatedType()->isStructTy());
}

// As most scalars are. Marking those would only cost time.
bool isSetBeforeUse(const AllocaInst& slot, const DominatorTree& dominators) {
  return any_of(slot.users(), [&](const User* first) {
    const auto* store = dyn_cast<StoreInst>(first);
    return store != nullptr && store->getPointerOperand() == &slot &&
           store->getValueOperand()->getType() == slot.getAllocatedType() &&
           all_of(slot.users(), [&](const User* user) {
             const auto* use = cast<Instruction>(user);
             return use == store || use->isLifetimeStartOrEnd() || dominators.dominates(store, use);
           });
  });
}

class VariableMarker {
 public:
  explicit VariableMarker(LLVMContext& context) : builder_(context) {}

  // Clang names the address of a member after it.
  void learnMembers(const Function& function) {
    for (const Instruction& instruction : instructions(function)) {
      const auto* member = dyn_cast<GetElementPtrInst>(&instruction);
      auto* owner = member != nullptr ? dyn_cast<StructType>(member->getSourceElementType()) : nullptr;
      if (owner == nullptr || member->getNumIndices() != 2 || member->getName().contains('.')) continue;
      std::vector<std::string>& names = members_[owner];
      names.resize(owner->getNumElements());
      std::string& name = names[cast<ConstantInt>(member->getOperand(2))->getZExtValue()];
      if (name.empty()) name = spellingOf(*member);
    }
  }

  void mark(Function& function) {
    const DominatorTree dominators(function);
    SmallVector<AllocaInst*> slots;
    for (Instruction& instruction : function.getEntryBlock()) {
      auto* slot = dyn_cast<AllocaInst>(&instruction);
      if (slot != nullptr && isUserVariable(*slot) && !isSetBeforeUse(*slot, dominators))
        slots.push_back(slot);
    }
    for (AllocaInst* slot : slots) {
      moveToDeclaration(*slot);
      markPart(*slot, 0, slot->getAllocatedType(), spellingOf(*slot), true);
    }
  }

 private:
  // LLVM adds a number to a name that its function has already.
  std::string spellingOf(const Instruction& named) {
    const Function& function = *named.getFunction();
    const StringRef name = named.getName();
    for (StringRef stem = name; !stem.empty() && isDigit(stem.back());) {
      stem = stem.drop_back();
      if (function.getValueSymbolTable()->lookup(stem) != nullptr && !sourceOf(function).contains(name))
        return stem.str();
    }
    return name.str();
  }

  StringRef sourceOf(const Function& function) {
    if (function.getSubprogram() == nullptr) return "";
    const DIFile* file = function.getSubprogram()->getFile();
    const auto [known, added] = sources_.try_emplace(file);
    if (added) {
      SmallString<0> path = file->getFilename();
      sys::fs::make_absolute(file->getDirectory(), path);
      // A #line directive can name anything.
      if (sys::fs::is_regular_file(path)) {
        if (auto contents = MemoryBuffer::getFile(path)) known->second = std::move(*contents);
      }
    }
    return known->second ? known->second->getBuffer() : "";
  }

  // A variable that a jump can bypass has no start of its lifetime.
  void moveToDeclaration(AllocaInst& slot) {
    for (User* user : slot.users()) {
      auto* start = dyn_cast<IntrinsicInst>(user);
      if (start == nullptr || start->getIntrinsicID() != Intrinsic::lifetime_start) continue;
      builder_.SetInsertPoint(start->getNextNode());
      return builder_.SetCurrentDebugLocation(start->getDebugLoc());
    }
    builder_.SetInsertPoint(slot.getParent(), slot.getParent()->getFirstNonPHIOrDbgOrAlloca());
    DISubprogram* scope = slot.getFunction()->getSubprogram();
    builder_.SetCurrentDebugLocation(
        scope != nullptr ? DILocation::get(slot.getContext(), scope->getLine(), 0, scope) : nullptr);
  }

  // As a base class, a struct has a type of its own, without the padding at its end.
  ArrayRef<std::string> membersOf(StructType& type) const {
    if (const auto known = members_.find(&type); known != members_.end()) return known->second;
    const size_t base = type.hasName() ? type.getName().find(".base") : StringRef::npos;
    if (base == StringRef::npos) return {};
    for (const auto& [whole, names] : members_) {
      if (whole->hasName() && whole->getName().starts_with(type.getName().take_front(base)) &&
          whole->elements().take_front(type.getNumElements()) == type.elements())
        return names;
    }
    return {};
  }

  // A part that is not `named` is padding, a base class, or a member that the user's code never mentions.
  void markPart(AllocaInst& slot, u64 offset, llvm::Type* type, const std::string& path, bool named) {
    const DataLayout& layout = slot.getDataLayout();
    if (auto* record = dyn_cast<StructType>(type)) {
      const ArrayRef<std::string> names = membersOf(*record);
      for (unsigned i = 0; i < record->getNumElements(); ++i) {
        const bool known = i < names.size() && !names[i].empty();
        markPart(slot, offset + layout.getStructLayout(record)->getElementOffset(i),
                 record->getElementType(i), known ? path + "." + names[i] : path, known);
      }
      return;
    }
    llvm::Type* scalar = type;
    while (scalar->isArrayTy()) scalar = scalar->getArrayElementType();
    const u64 size = layout.getTypeAllocSize(type);
    if (scalar->isStructTy()) {
      if (size > kMostUnrolledStructs * layout.getTypeAllocSize(scalar)) return;
      llvm::Type* element = type->getArrayElementType();
      for (u64 i = 0; i < type->getArrayNumElements(); ++i) {
        markPart(slot, offset + i * layout.getTypeAllocSize(element), element,
                 path + "[" + std::to_string(i) + "]", named);
      }
      return;
    }
    if (!named || size == 0) return;
    Value* address =
        offset == 0 ? &slot : builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), &slot, offset);
    const Align alignment = commonAlignment(slot.getAlign(), offset);
    if (type->isArrayTy()) {
      builder_.CreateMemSet(address, unsetValue(builder_, builder_.getInt8Ty(), path), size, alignment);
    } else {
      builder_.CreateAlignedStore(unsetValue(builder_, type, path), address, alignment);
    }
  }

  IRBuilder<> builder_;
  MapVector<StructType*, std::vector<std::string>> members_;
  DenseMap<const DIFile*, std::unique_ptr<MemoryBuffer>> sources_;
};

}  // namespace

void markUnsetVariables(Module& module, const Options& options) {
  SmallVector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration() && !isLibraryFunction(function, options)) functions.push_back(&function);
  }
  VariableMarker marker(module.getContext());
  for (const Function* function : functions) marker.learnMembers(*function);
  for (Function* function : functions) marker.mark(*function);
}

void guardDivisions(Function& function, bool marks) {
  for (Instruction& division : make_early_inc_range(instructions(function))) {
    auto* type = dyn_cast<IntegerType>(division.getType());
    if (!division.isIntDivRem() || type == nullptr) continue;
    const bool isSigned =
        division.getOpcode() == Instruction::SDiv || division.getOpcode() == Instruction::SRem;
    Value* divisor = division.getOperand(1);
    const auto* constant = dyn_cast<ConstantInt>(divisor);
    if (constant != nullptr && !constant->isZero() && !(isSigned && constant->isMinusOne())) continue;

    IRBuilder<> builder(&division);
    Value* byZero = builder.CreateIsNull(divisor);
    Value* traps = byZero;
    if (isSigned) {
      // Dividing by 1 instead gives what the true result wraps to.
      Value* least = builder.getInt(APInt::getSignedMinValue(type->getBitWidth()));
      traps = builder.CreateOr(
          byZero, builder.CreateAnd(builder.CreateICmpEQ(divisor, Constant::getAllOnesValue(type)),
                                    builder.CreateICmpEQ(division.getOperand(0), least)));
    }
    Instruction* safe = builder.Insert(division.clone());
    safe->setOperand(1, IRBuilder<>(safe).CreateSelect(traps, ConstantInt::get(type, 1), divisor));
    division.replaceAllUsesWith(builder.CreateSelect(
        byZero, marks ? unsetValue(builder, type, "") : ConstantInt::get(type, 0), safe));
    division.eraseFromParent();
  }
}

void markWrittenStores(Function& function) {
  const unsigned kind = function.getContext().getMDKindID(kWrittenStore);
  for (Instruction& instruction : instructions(function)) {
    const auto* store = dyn_cast<StoreInst>(&instruction);
    if (store != nullptr && !isa<AllocaInst>(store->getPointerOperand()))
      instruction.setMetadata(kind, MDNode::get(function.getContext(), {}));
  }
}

bool isWrittenStore(const StoreInst& store) { return store.hasMetadata(kWrittenStore); }

Value* unsetValue(IRBuilder<>& builder, llvm::Type* type, StringRef name) {
  std::string symbol = kUnsetPrefix.str();
  raw_string_ostream(symbol) << *type;
  CallInst* marker = callRuntime(builder, symbol, type, {});
  marker->setMetadata(kUnsetName, MDNode::get(type->getContext(), MDString::get(type->getContext(), name)));
  return marker;
}

void dropUnusedMarkers(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (instruction.use_empty() && unsetNameOf(instruction)) instruction.eraseFromParent();
  }
}

std::optional<StringRef> unsetNameOf(const Value& value) {
  const auto* call = dyn_cast<CallInst>(&value);
  if (call == nullptr || !call->arg_empty() || !call->getCalledOperand()->getName().starts_with(kUnsetPrefix))
    return std::nullopt;
  return cast<MDString>(call->getMetadata(kUnsetName)->getOperand(0))->getString();
}

}  // namespace npusan::pass
