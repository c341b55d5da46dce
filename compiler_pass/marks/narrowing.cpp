#include "compiler_pass/marks/narrowing.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/marks/marks.h"

using namespace llvm;

namespace npusan::pass {
namespace {

bool isShort(const llvm::Type* type) { return type->isIntegerTy(8) || type->isIntegerTy(16); }

// 0 if it is no shift to the right by a constant.
uint64_t shiftOf(Value* value) {
  using namespace PatternMatch;
  uint64_t distance = 0;
  return match(value, m_Shr(m_Value(), m_ConstantInt(distance))) ? distance : 0;
}

bool shiftsWholeBytes(Value* value) { return shiftOf(value) != 0 && shiftOf(value) % 8 == 0; }

// Alone, this shift turns bytes into repeats.
constexpr uint64_t kRepeatShift = 8;

// The program takes a word apart, and means to drop the other fields.
bool unpacksField(const CallInst& narrowing) {
  Value* word = narrowing.getArgOperand(0);
  return !isa<Constant>(word) && ((shiftsWholeBytes(word) && shiftOf(word) != kRepeatShift) ||
                                  any_of(word->users(), shiftsWholeBytes));
}

Value* wordOfField(Value* field) {
  using namespace PatternMatch;
  if (match(field, m_And(m_Value(), m_ConstantInt()))) field = cast<User>(field)->getOperand(0);
  return shiftsWholeBytes(field) ? cast<User>(field)->getOperand(0) : field;
}

// Clang loads a variable or a member anew for each mention of it.
bool isSameMention(const Value* first, const Value* second) {
  if (first == second) return true;
  if (!isa<LoadInst, GetElementPtrInst, CastInst>(first) || !isa<Instruction>(second)) return false;
  const auto* one = cast<Instruction>(first);
  const auto* other = cast<Instruction>(second);
  return one->isSameOperationAs(other) &&
         std::equal(one->value_op_begin(), one->value_op_end(), other->value_op_begin(), isSameMention);
}

// Arithmetic on a number, and the packing of it into a word. A remainder or a small mask means to wrap.
bool passesNumberOn(Instruction& step) {
  const auto* constant = step.isBinaryOp() ? dyn_cast<ConstantInt>(step.getOperand(1)) : nullptr;
  switch (step.getOpcode()) {
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::Trunc:
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
    case Instruction::UDiv:
    case Instruction::SDiv:
    case Instruction::Or: return true;
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr: return constant != nullptr;
    case Instruction::And: return constant != nullptr && constant->getValue().popcount() >= 8;
    case Instruction::Select: {  // such as the guard of a division
      const auto* quotient = dyn_cast<Instruction>(cast<SelectInst>(step).getFalseValue());
      return quotient != nullptr && quotient->isIntDivRem();
    }
    default: return asTag(&step, Tag::Narrowing) != nullptr;
  }
}

// The short integers of one function that may hold the result of a narrowing, and what that was given.
class NarrowedValues {
 public:
  NarrowedValues(Function& function, ArrayRef<CallInst*> narrowings) : function_(function) {
    for (Instruction& instruction : instructions(function)) {
      if (const std::optional<Slot> slot = slotOf(instruction)) accesses_[*slot].push_back(&instruction);
    }
    for (CallInst* narrowing : narrowings) {
      if (!unpacksField(*narrowing)) spread(narrowing, narrowing);
    }
  }

  bool has(Value* value) const { return sources_.contains(value); }
  // Null if there may be several.
  const CallInst* narrowingOf(Value* value) const { return sources_.lookup(value); }

  // As 64 bits. It is 0 at run time if the value came from elsewhere.
  Value* givenFor(Value* value) {
    if (!has(value)) return ConstantInt::get(llvm::Type::getInt64Ty(value->getContext()), 0);
    if (Value* known = given_.lookup(value)) return known;
    IRBuilder<> builder(cast<Instruction>(value));
    if (auto* phi = dyn_cast<PHINode>(value)) {
      PHINode* twin = builder.CreatePHI(builder.getInt64Ty(), phi->getNumIncomingValues());
      given_[value] = twin;
      for (const Use& input : phi->incoming_values())
        twin->addIncoming(givenFor(input), phi->getIncomingBlock(input));
      return twin;
    }
    Value* given = nullptr;
    if (auto* select = dyn_cast<SelectInst>(value)) {
      Value* ifTrue = givenFor(select->getTrueValue());
      given = builder.CreateSelect(select->getCondition(), ifTrue, givenFor(select->getFalseValue()));
    } else if (auto* load = dyn_cast<LoadInst>(value)) {
      given = unseen(builder.CreateLoad(builder.getInt64Ty(), twinOf(*slotOf(*load))));
    } else {
      given = builder.CreateSExt(cast<CallInst>(value)->getArgOperand(0), builder.getInt64Ty());
    }
    return given_[value] = given;
  }

 private:
  // A short member of a variable that stayed in memory, such as the object of a kernel's class.
  using Slot = std::tuple<Value*, int64_t, llvm::Type*>;

  static std::optional<Slot> slotOf(Instruction& access) {
    if (!isa<LoadInst, StoreInst>(access) || !isShort(getLoadStoreType(&access))) return std::nullopt;
    int64_t offset = 0;
    Value* base =
        GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&access), offset, access.getDataLayout());
    return isa<AllocaInst>(base) ? std::optional(Slot(base, offset, getLoadStoreType(&access)))
                                 : std::nullopt;
  }

  static Instruction* unseen(Instruction* access) {
    access->setNoSanitizeMetadata();
    return access;
  }

  void spread(Value* value, CallInst* narrowing) {
    const auto [known, added] = sources_.try_emplace(value, narrowing);
    if (!added && (known->second == narrowing || known->second == nullptr)) return;
    if (!added) narrowing = known->second = nullptr;
    for (User* user : value->users()) {
      if (isa<PHINode, SelectInst>(user)) spread(user, narrowing);
      const std::optional<Slot> slot = isa<StoreInst>(user) ? slotOf(*cast<StoreInst>(user)) : std::nullopt;
      if (!slot) continue;
      for (Instruction* access : accesses_[*slot]) {
        if (isa<LoadInst>(access)) spread(access, narrowing);
      }
    }
  }

  Value* twinOf(const Slot& slot) {
    if (Value* known = twins_.lookup(slot)) return known;
    IRBuilder<> entry(&function_.getEntryBlock().front());
    Value* twin = twins_[slot] = entry.CreateAlloca(entry.getInt64Ty());
    entry.SetInsertPointPastAllocas(&function_);
    unseen(entry.CreateStore(entry.getInt64(0), twin));
    for (Instruction* access : accesses_[slot]) {
      if (auto* store = dyn_cast<StoreInst>(access))
        unseen(IRBuilder<>(store).CreateStore(givenFor(store->getValueOperand()), twin));
    }
    return twin;
  }

  Function& function_;
  DenseMap<Slot, SmallVector<Instruction*>> accesses_;
  DenseMap<Value*, CallInst*> sources_;
  DenseMap<Value*, Value*> given_;
  DenseMap<Slot, Value*> twins_;
};

// The integer operands of one instruction, as sums and packings of numbers that may have been narrowed.
class OperandTerms {
 public:
  OperandTerms(CallInst& call, const table::Overload& intrinsic, NarrowedValues& narrowed)
      : call_(call), intrinsic_(intrinsic), narrowed_(narrowed) {
    for (unsigned i = 0; i < intrinsic.parameters.size(); ++i)
      collect(call.getArgOperand(i), call.paramHasAttr(i, Attribute::SExt));
  }

  void markLosses() {
    for (const auto& [term, isSigned] : terms_) {
      Value* given = narrowed_.givenFor(term);
      IRBuilder<> builder(&call_);
      Value* received = builder.CreateIntCast(term, builder.getInt64Ty(), isSigned);
      // The program may have written the member in some other way since.
      Value* current = builder.CreateICmpEQ(builder.CreateTrunc(given, term->getType()), term);
      Value* lost =
          builder.CreateAnd({builder.CreateIsNotNull(given), builder.CreateICmpNE(given, received), current});
      Instruction* rare = SplitBlockAndInsertIfThen(builder.CreateFreeze(lost), &call_, false);
      rare->getParent()->getSinglePredecessor()->getTerminator()->setNoSanitizeMetadata();
      builder.SetInsertPoint(rare);
      const CallInst* narrowing = narrowed_.narrowingOf(term);
      builder.SetCurrentDebugLocation((narrowing != nullptr ? narrowing : &call_)->getDebugLoc());
      addMark(builder, "narrowing",
              {given, received, builder.getInt32(term->getType()->getIntegerBitWidth())});
      builder.SetCurrentDebugLocation(call_.getDebugLoc());
      markTrial(builder, term);
    }
  }

 private:
  static constexpr unsigned kMostSteps = 200;

  void collect(Value* value, bool isSigned) {
    auto* step = dyn_cast<Instruction>(value);
    if (step == nullptr || !step->getType()->isIntegerTy()) return;
    if (narrowed_.has(step)) terms_[step] |= isSigned;
    if (!passesNumberOn(*step) || steps_.size() == kMostSteps || !steps_.insert(step).second) return;
    dropsLowBits_ |= step->isIntDivRem() || shiftOf(step) != 0;
    for (Value* input : followedInputsOf(*step)) collect(input, isSigned || isa<SExtInst>(step));
  }

  // Another divisor could be zero.
  static iterator_range<Use*> followedInputsOf(Instruction& step) {
    return drop_end(step.operands(), step.isIntDivRem() ? 1 : 0);
  }

  void markTrial(IRBuilder<>& builder, Value* term) {
    DenseMap<Value*, Value*> changed = {
        {term, dropsLowBits_ ? builder.CreateNot(term) : builder.CreateXor(term, 1)}};
    SmallVector<Value*> operands;
    for (unsigned i = 0; i < intrinsic_.parameters.size(); ++i)
      operands.push_back(recompute(builder, call_.getArgOperand(i), changed));
    CallInst* trial = addMark(builder, intrinsic_.label, operands);
    for (unsigned i = 0; i < operands.size(); ++i) {
      for (const Attribute::AttrKind extension : {Attribute::SExt, Attribute::ZExt}) {
        if (call_.paramHasAttr(i, extension)) trial->addParamAttr(i, extension);
      }
    }
  }

  Value* recompute(IRBuilder<>& builder, Value* value, DenseMap<Value*, Value*>& changed) const {
    if (Value* known = changed.lookup(value)) return known;
    if (!steps_.contains(value)) return value;
    auto* step = cast<Instruction>(value);
    SmallVector<Value*, 2> inputs;
    for (Value* input : followedInputsOf(*step)) inputs.push_back(recompute(builder, input, changed));
    if (std::equal(inputs.begin(), inputs.end(), step->value_op_begin())) return changed[value] = value;
    Instruction* copy = builder.Insert(step->clone());
    copy->dropPoisonGeneratingFlags();
    for (const auto& [place, input] : enumerate(inputs)) copy->setOperand(place, input);
    return changed[value] = copy;
  }

  CallInst& call_;
  const table::Overload& intrinsic_;
  NarrowedValues& narrowed_;
  MapVector<Value*, bool> terms_;  // and whether each is taken as signed
  DenseSet<Value*> steps_;
  bool dropsLowBits_ = false;
};

// Its record changes no state, so that one more does no harm.
bool movesData(const table::Overload& intrinsic) {
  return intrinsic.row->pipe != Pipe::S && !intrinsic.row->unmodelled() &&
         intrinsic.row->entry == table::Entry::Intrinsic && !intrinsic.parameters.empty() &&
         intrinsic.parameters.front().ends_with('*');
}

}  // namespace

void tagNarrowings(Function& function) {
  SmallVector<Value*> truncated;
  for (Instruction& instruction : instructions(function)) {
    if (isa<TruncInst>(instruction)) truncated.push_back(instruction.getOperand(0));
  }
  SmallVector<const Value*> fields;  // and the words that they are shifted out of
  for (Value* field : make_filter_range(truncated, shiftsWholeBytes)) {
    Value* word = wordOfField(field);
    const auto isOtherField = [&](Value* other) {
      return shiftOf(other) != kRepeatShift && isSameMention(wordOfField(other), word);
    };
    if (shiftOf(field) != kRepeatShift || any_of(truncated, isOtherField)) fields.append({field, word});
  }
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (!isa<TruncInst>(instruction) || !isShort(instruction.getType()) ||
        instruction.getOperand(0)->getType()->getIntegerBitWidth() > 64 ||
        !instruction.getName().starts_with("conv"))
      continue;
    const Value* given = instruction.getOperand(0);
    if (any_of(fields, [given](const Value* field) { return isSameMention(field, given); })) continue;
    IRBuilder<> builder(&instruction);
    instruction.replaceAllUsesWith(
        addTag(builder, Tag::Narrowing, instruction.getType(), instruction.getOperand(0)));
    instruction.eraseFromParent();
  }
}

void foldLosslessNarrowings(Function& function) {
  SmallVector<WeakVH> narrowings;
  for (Instruction& instruction : instructions(function)) {
    if (asTag(&instruction, Tag::Narrowing) != nullptr) narrowings.emplace_back(&instruction);
  }
  for (Value* handle : narrowings) {
    auto* narrowing = cast_or_null<CallInst>(handle);
    if (narrowing == nullptr) continue;
    Value* given = narrowing->getArgOperand(0);
    if (computeKnownBits(given, function.getDataLayout()).countMaxActiveBits() >
        narrowing->getType()->getIntegerBitWidth())
      continue;
    Value* result = IRBuilder<>(narrowing).CreateTrunc(given, narrowing->getType());
    if (isa<Constant>(result)) {
      replaceAndRecursivelySimplify(narrowing, result);
    } else {
      narrowing->replaceAllUsesWith(result);
      narrowing->eraseFromParent();
    }
  }
}

void markLossyOperands(Module& module) {
  for (Function& function : module) {
    SmallVector<CallInst*> narrowings;
    SmallVector<std::pair<CallInst*, const table::Overload*>> calls;
    for (Instruction& instruction : instructions(function)) {
      if (CallInst* narrowing = asTag(&instruction, Tag::Narrowing)) {
        narrowings.push_back(narrowing);
      } else if (const table::Overload* intrinsic = intrinsicOf(instruction)) {
        if (movesData(*intrinsic)) calls.emplace_back(cast<CallInst>(&instruction), intrinsic);
      }
    }
    if (narrowings.empty() || calls.empty()) continue;
    NarrowedValues narrowed(function, narrowings);
    // Last first: splitting a block then moves only what has not been moved before.
    for (const auto& [call, intrinsic] : reverse(calls))
      OperandTerms(*call, *intrinsic, narrowed).markLosses();
  }
  removeTags(module, Tag::Narrowing);
}

}  // namespace npusan::pass
