// A value has a `source`, which numbers the marker that it comes from, or is 0 if all its bits are set. Its
// `unset bits` are worked out only where something takes it apart, as small structs travel packed in
// integers. A variable in memory has a shadow of the same size, with a source for each byte.
#include "compiler_pass/instrument/unset_tracking.h"

#include <llvm/IR/InstIterator.h>

#include "compiler_pass/instrument/unset_reach.h"
#include "compiler_pass/instrument/unset_values.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/marks/thread_calls.h"
#include "plugin/abi/annotation.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// A write through a pointer that has escaped does not reach the shadow. So unset bytes of such a variable
// hold this, and count as unset only while they do.
constexpr u8 kUnsetByte = 0xB6;
// The markers of a function that has more than this share the last number.
constexpr size_t kUnnamedSource = 255;

bool isZero(const Value* value) { return isa<Constant>(value) && cast<Constant>(value)->isNullValue(); }

bool isConstantShift(const Instruction& step) {
  const auto* count = step.isShift() ? dyn_cast<ConstantInt>(step.getOperand(1)) : nullptr;
  return count != nullptr && count->getValue().ult(count->getBitWidth());
}

// Whether some bits of its result can be set while others are not.
bool keepsBitsApart(const Instruction& step) {
  const auto packs = [](const User* user) {
    const unsigned opcode = cast<Instruction>(user)->getOpcode();
    return is_contained({Instruction::Shl, Instruction::Or, Instruction::And, Instruction::LShr}, opcode);
  };
  if (isa<ZExtInst>(step)) return step.getType()->isIntegerTy() && any_of(step.users(), packs);
  if (step.isBitwiseLogicOp() || isa<TruncInst>(step)) return step.getType()->isIntegerTy();
  return isConstantShift(step) ||
         isa<PHINode, SelectInst, BitCastInst, PtrToIntInst, IntToPtrInst, FreezeInst, InsertValueInst,
             ExtractValueInst, InsertElementInst, ExtractElementInst>(step);
}

// Whether its result can be set although an operand is not.
bool dropsBits(const Instruction& step) {
  return keepsBitsApart(step) && (step.isShift() || step.getOpcode() == Instruction::And ||
                                  isa<TruncInst, PtrToIntInst, InsertValueInst, ExtractValueInst,
                                      InsertElementInst, ExtractElementInst>(step));
}

// Of the part that an insertion or an extraction names.
u64 firstBitOf(const Instruction& step) {
  const DataLayout& layout = step.getDataLayout();
  llvm::Type* type = step.getOperand(0)->getType();
  if (type->isVectorTy()) {
    return cast<ConstantInt>(step.operands().end()[-1])->getZExtValue() *
           layout.getTypeSizeInBits(type->getScalarType());
  }
  u64 bit = 0;
  for (const unsigned index : isa<InsertValueInst>(step) ? cast<InsertValueInst>(step).getIndices()
                                                         : cast<ExtractValueInst>(step).getIndices()) {
    auto* record = dyn_cast<StructType>(type);
    type = GetElementPtrInst::getTypeAtIndex(type, index);
    bit += record != nullptr ? layout.getStructLayout(record)->getElementOffsetInBits(index)
                             : index * layout.getTypeAllocSizeInBits(type);
  }
  return bit;
}

class UnsetTracker {
 public:
  UnsetTracker(Function& function, SiteTableBuilder& sites, ArrayRef<Instruction*> markers)
      : function_(function),
        sites_(sites),
        dominators_(function),
        reach_(markers, dominators_),
        sourceType_(llvm::Type::getInt8Ty(function.getContext())),
        set_(ConstantInt::get(sourceType_, 0)) {}

  UnsetChecks run(ArrayRef<Instruction*> queries) {
    SmallVector<std::tuple<Instruction*, ValueUse, unsigned>> uses;
    for (Instruction& instruction : instructions(function_)) {
      for (const Use& operand : instruction.operands()) {
        if (const std::optional<ValueUse> use =
                reach_.values.contains(operand) ? useOf(operand) : std::nullopt)
          uses.emplace_back(&instruction, *use, operand.getOperandNo());
      }
    }
    if (uses.empty()) return {};
    for (auto& [variable, slot] : reach_.slots) shadowReads(*variable, slot);
    for (auto& [variable, slot] : reach_.slots) shadowWrites(slot);

    UnsetChecks result;
    DenseMap<Value*, SmallVector<Instruction*, 2>> checked;
    for (const auto& [user, use, operand] : uses) {
      Value* source = sourceOf(user->getOperand(operand));
      SmallVector<Instruction*, 2>& earlier = checked[source];
      const auto precedes = [&](Instruction* other) {
        return other == user || dominators_.dominates(other, user);
      };
      if (isZero(source) || any_of(earlier, precedes)) continue;
      // A store may turn out to be to the stack, and then it is no use.
      if (use != ValueUse::Store) earlier.push_back(user);
      result.checks.push_back({user, use, source});
    }
    for (Instruction* query : queries) query->replaceAllUsesWith(sourceOf(query->getOperand(0)));
    completePhis();
    Constant* table = ConstantDataArray::get(function_.getContext(), table_);
    result.sites = new GlobalVariable(*function_.getParent(), table->getType(), true,
                                      GlobalValue::PrivateLinkage, table, "npusan.unset_sites");
    return result;
  }

 private:
  static std::optional<ValueUse> useOf(const Use& operand) {
    auto& user = *cast<Instruction>(operand.getUser());
    if (user.hasMetadata(LLVMContext::MD_nosanitize)) return std::nullopt;
    if (isa<BranchInst, SwitchInst>(user)) return ValueUse::Branch;
    if (const table::Overload* intrinsic = intrinsicOf(user))
      return intrinsic->form->family != Annotation::kName ? std::optional(ValueUse::Operand) : std::nullopt;
    for (const MemoryAccess& access : accessesOf(user)) {
      if (access.pointer == &operand || access.size == operand.get()) return ValueUse::Address;
      if (access.space != Space::Stack && isa<AtomicRMWInst, AtomicCmpXchgInst>(user))
        return ValueUse::Operand;
      if (access.space != Space::Stack && isa<StoreInst>(user) && isWrittenStore(cast<StoreInst>(user)))
        return ValueUse::Store;
    }
    return std::nullopt;
  }

  IntegerType* bitsTypeOf(const Value* value) const {
    return IntegerType::get(function_.getContext(),
                            std::max<u64>(function_.getDataLayout().getTypeSizeInBits(value->getType()), 1));
  }
  IntegerType* bytesTypeOf(const SlotAccess& access) const {
    return IntegerType::get(function_.getContext(), function_.getDataLayout().getTypeStoreSizeInBits(
                                                        getLoadStoreType(access.instruction)));
  }
  static Value* repeated(IRBuilder<>& builder, Value* byte, IntegerType* type) {
    return builder.CreateMul(builder.CreateZExt(byte, type),
                             builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, 1))));
  }
  // Null for a type that has no such value.
  Value* unsetPatternOf(IRBuilder<>& builder, const Value* value) const {
    IntegerType* type = bitsTypeOf(value);
    if (type->getBitWidth() % 8 != 0 || value->getType()->isAggregateType() ||
        (value->getType()->isVectorTy() && value->getType()->isPtrOrPtrVectorTy()))
      return nullptr;
    return builder.getInt(APInt::getSplat(type->getBitWidth(), APInt(8, kUnsetByte)));
  }

  Value* shadowOf(Value* pointer) {
    if (Value* known = shadows_.lookup(pointer)) return known;
    auto* step = cast<GetElementPtrInst>(pointer);
    Value* base = shadowOf(step->getPointerOperand());
    Instruction* twin = step->clone();
    twin->setOperand(0, base);
    twin->insertBefore(step);
    return shadows_[pointer] = twin;
  }

  void shadowReads(AllocaInst& variable, const Slot& slot) {
    BasicBlock& entry = function_.getEntryBlock();
    IRBuilder<> builder(&entry, entry.begin());
    AllocaInst* shadow = builder.CreateAlloca(variable.getAllocatedType(), variable.getArraySize());
    builder.SetInsertPoint(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    builder.CreateMemSet(shadow, set_, *variable.getAllocationSize(function_.getDataLayout()), Align());
    shadows_[&variable] = shadow;
    for (const SlotAccess& read : slot.reads) {
      if (!read.reached) continue;
      if (isa<LoadInst>(read.instruction)) {
        shadowLoad(read, slot.escapes);
      } else {
        unsetCopies_.insert(read.instruction);
      }
    }
  }

  // A load that is only partly unset is taken to be one of a packed struct, and counts as set.
  void shadowLoad(const SlotAccess& read, bool escapes) {
    Instruction* load = read.instruction;
    IRBuilder<> builder(load->getNextNode());
    IntegerType* type = bytesTypeOf(read);
    Value* bytes = builder.CreateAlignedLoad(type, shadowOf(read.pointer), Align());
    Value* first = builder.CreateTrunc(bytes, sourceType_);
    Value* holds = builder.CreateICmpEQ(bytes, repeated(builder, first, type));
    if (!escapes) {
      sources_[load] = builder.CreateSelect(holds, first, set_);
      return;
    }
    const SmallVector<Use*> uses(make_pointer_range(load->uses()));
    Value* pattern = unsetPatternOf(builder, load);
    holds = builder.CreateAnd(
        holds, pattern != nullptr
                   ? builder.CreateICmpEQ(builder.CreateBitOrPointerCast(load, pattern->getType()), pattern)
                   : builder.getFalse());
    Value* source = builder.CreateSelect(holds, first, set_);
    // The kernel goes on with 0, which does the least harm as a count.
    Value* value =
        builder.CreateSelect(builder.CreateIsNull(source), load, Constant::getNullValue(load->getType()));
    for (Use* use : uses) use->set(value);
    reach_.values.insert(value);
    loaded_.insert(value);
    sources_[value] = source;
  }

  void shadowWrites(const Slot& slot) {
    const SmallVector<SlotAccess> reads(
        make_filter_range(slot.reads, [](const SlotAccess& read) { return read.reached; }));
    for (const SlotAccess& write : slot.writes) {
      if (none_of(reads, [&](const SlotAccess& read) { return read.meets(write); })) continue;
      Instruction* writer = write.instruction;
      Value* shadow = shadowOf(write.pointer);
      IRBuilder<> builder(writer);
      if (auto* copy = dyn_cast<MemTransferInst>(writer)) {
        if (unsetCopies_.contains(copy)) {
          builder.CreateMemMove(shadow, Align(), shadowOf(copy->getRawSource()), Align(), copy->getLength());
        } else {
          builder.CreateMemSet(shadow, set_, copy->getLength(), Align());
        }
        continue;
      }
      auto* fill = dyn_cast<MemSetInst>(writer);
      Use& value = writer->getOperandUse(fill != nullptr ? 1 : 0);
      Value* source = write.reached ? sourceIfWhollyUnset(builder, value) : set_;
      if (fill != nullptr) {
        builder.CreateMemSet(shadow, source, fill->getLength(), Align());
      } else {
        builder.CreateAlignedStore(repeated(builder, source, bytesTypeOf(write)), shadow, Align());
      }
      if (Value* pattern = slot.escapes && write.reached ? unsetPatternOf(builder, value) : nullptr) {
        value.set(builder.CreateSelect(builder.CreateIsNull(source), value,
                                       builder.CreateBitOrPointerCast(pattern, value->getType())));
      }
    }
  }

  bool isWhole(Value* value) const {
    return loaded_.contains(value) || !keepsBitsApart(*cast<Instruction>(value));
  }

  Value* sourceIfWhollyUnset(IRBuilder<>& builder, Value* value) {
    Value* source = sourceOf(value);
    if (isZero(source) || isWhole(value)) return source;
    Value* bits = unsetBitsOf(value);
    return builder.CreateSelect(builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType())),
                                source, set_);
  }

  Value* numberOf(const Instruction& marker, StringRef name) {
    const u32 entry = 1 + sites_.addNamed(marker, name);
    size_t number = find(table_, entry) - table_.begin();
    if (number == table_.size()) {
      number = std::min(number, kUnnamedSource);
      if (number == table_.size()) table_.push_back(number < kUnnamedSource ? entry : 0);
    }
    return ConstantInt::get(sourceType_, number);
  }

  static Value* either(IRBuilder<>& builder, Value* first, Value* second) {
    if (isZero(first) || first == second) return second;
    return isZero(second) ? first : builder.CreateSelect(builder.CreateIsNull(first), second, first);
  }

  // The code for a value goes before the instruction that makes it.
  Value* sourceOf(Value* value) {
    if (!reach_.values.contains(value)) return set_;
    if (Value* known = sources_.lookup(value)) return known;
    Value* source = makeSource(*cast<Instruction>(value));
    return sources_[value] = source;
  }

  Value* makeSource(Instruction& step) {
    if (const std::optional<StringRef> name = unsetNameOf(step)) return numberOf(step, *name);
    if (thread_call::calleeOf(step) == kWithUnsetSource) return step.getOperand(1);
    if (auto* phi = dyn_cast<PHINode>(&step)) return twinOf(*phi, sourceType_, &UnsetTracker::sourceOf);
    SmallVector<Value*, 3> sources;
    for (Value* operand : step.operands()) sources.push_back(sourceOf(operand));
    IRBuilder<> builder(&step);
    if (isa<SelectInst>(step) && !step.getOperand(0)->getType()->isVectorTy()) {
      return either(builder, sources[0],
                    sources[1] == sources[2]
                        ? sources[1]
                        : builder.CreateSelect(step.getOperand(0), sources[1], sources[2]));
    }
    Value* source = set_;
    for (Value* each : sources) source = either(builder, source, each);
    if (dropsBits(step)) return builder.CreateSelect(builder.CreateIsNull(unsetBitsOf(&step)), set_, source);
    if (step.getOpcode() != Instruction::Mul || !step.getType()->isIntegerTy()) return source;
    // Such as the index of the only row, times a pitch that is then not needed.
    for (unsigned factor = 0; factor < 2; ++factor) {
      Value* value = step.getOperand(factor);
      if (isZero(value)) return set_;
      if (isZero(sources[1 - factor]) || isa<Constant>(value)) continue;
      source = builder.CreateSelect(
          builder.CreateAnd(builder.CreateIsNull(value), builder.CreateIsNull(sources[factor])), set_,
          source);
    }
    return source;
  }

  Value* unsetBitsOf(Value* value) {
    if (!reach_.values.contains(value)) return Constant::getNullValue(bitsTypeOf(value));
    if (Value* known = bits_.lookup(value)) return known;
    Value* bits =
        isWhole(value) ? spread(sourceOf(value), bitsTypeOf(value)) : makeBits(*cast<Instruction>(value));
    return bits_[value] = bits;
  }

  static Value* spread(Value* source, IntegerType* type) {
    auto* step = dyn_cast<Instruction>(source);
    if (step == nullptr)
      return isZero(source) ? Constant::getNullValue(type) : Constant::getAllOnesValue(type);
    IRBuilder<> builder(step->getParent(), *step->getInsertionPointAfterDef());
    return builder.CreateSExt(builder.CreateIsNotNull(source), type);
  }

  Value* makeBits(Instruction& step) {
    IntegerType* type = bitsTypeOf(&step);
    if (auto* phi = dyn_cast<PHINode>(&step)) return twinOf(*phi, type, &UnsetTracker::unsetBitsOf);
    SmallVector<Value*, 3> bits;
    for (Value* operand : step.operands()) bits.push_back(unsetBitsOf(operand));
    IRBuilder<> builder(&step);
    if (isa<SelectInst>(step)) {
      if (step.getOperand(0)->getType()->isVectorTy()) return spread(sourceOf(&step), type);
      return builder.CreateOr(builder.CreateSelect(step.getOperand(0), bits[1], bits[2]),
                              builder.CreateSExt(bits[0], type));
    }
    if (step.getOpcode() == Instruction::And) {
      // A bit is set if either operand has a 0 there that is.
      return builder.CreateAnd({builder.CreateOr(bits[0], bits[1]),
                                builder.CreateOr(step.getOperand(0), bits[0]),
                                builder.CreateOr(step.getOperand(1), bits[1])});
    }
    if (step.isBitwiseLogicOp()) return builder.CreateOr(bits[0], bits[1]);
    if (step.isShift())
      return builder.CreateBinOp(cast<BinaryOperator>(step).getOpcode(), bits[0], step.getOperand(1));
    if (isa<ExtractValueInst, ExtractElementInst>(step))
      return builder.CreateTrunc(builder.CreateLShr(bits[0], firstBitOf(step)), type);
    if (isa<InsertValueInst, InsertElementInst>(step)) {
      const u64 first = firstBitOf(step);
      const APInt part =
          APInt::getBitsSet(type->getBitWidth(), first, first + bits[1]->getType()->getIntegerBitWidth());
      return builder.CreateOr(builder.CreateAnd(bits[0], ~part),
                              builder.CreateShl(builder.CreateZExt(bits[1], type), first));
    }
    return builder.CreateZExtOrTrunc(bits[0], type);
  }

  using Aspect = Value* (UnsetTracker::*)(Value*);

  Value* twinOf(PHINode& phi, llvm::Type* type, Aspect aspect) {
    PHINode* twin = PHINode::Create(type, phi.getNumIncomingValues(), "", phi.getIterator());
    unfinished_.emplace_back(&phi, twin, aspect);
    return twin;
  }

  void completePhis() {
    while (!unfinished_.empty()) {
      const auto [phi, twin, aspect] = unfinished_.pop_back_val();
      for (const Use& incoming : phi->incoming_values())
        twin->addIncoming((this->*aspect)(incoming), phi->getIncomingBlock(incoming));
    }
  }

  Function& function_;
  SiteTableBuilder& sites_;
  DominatorTree dominators_;
  UnsetReach reach_;
  IntegerType* sourceType_;
  Constant* set_;
  std::vector<u32> table_{0};
  DenseMap<Value*, Value*> sources_;
  DenseMap<Value*, Value*> bits_;
  DenseMap<Value*, Value*> shadows_;  // of pointers
  DenseSet<Value*> loaded_;           // what stands for a load
  DenseSet<Instruction*> unsetCopies_;
  SmallVector<std::tuple<PHINode*, PHINode*, Aspect>> unfinished_;
};

}  // namespace

UnsetChecks trackUnsetValues(Function& function, SiteTableBuilder& sites) {
  SmallVector<Instruction*> markers;
  SmallVector<Instruction*> queries;
  for (Instruction& instruction : instructions(function)) {
    const StringRef callee = thread_call::calleeOf(instruction);
    if (unsetNameOf(instruction) || callee == kWithUnsetSource) markers.push_back(&instruction);
    if (callee == kUnsetSourceOf) queries.push_back(&instruction);
  }
  if (markers.empty()) return {};
  UnsetChecks checks = UnsetTracker(function, sites, markers).run(queries);
  for (Instruction* marker : concat<Instruction*>(queries, markers)) {
    marker->replaceAllUsesWith(thread_call::calleeOf(*marker) == kWithUnsetSource
                                   ? marker->getOperand(0)
                                   : Constant::getNullValue(marker->getType()));
    marker->eraseFromParent();
  }
  return checks;
}

}  // namespace npusan::pass
