#include "compiler_pass/threads/thread_code.h"

#include <llvm/IR/InstIterator.h>

#include "compiler_pass/instrument/unset_values.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/gaps.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"
#include "compiler_pass/marks/thread_calls.h"
#include "plugin/abi/annotation.h"
#include "plugin/abi/threads.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kGenericUbSection = "npusan.ub";
constexpr StringLiteral kHasThreads = "npusan.has_threads";

SmallVector<CallInst*> callsOfFunction(Module& module, StringRef name) {
  Function* function = module.getFunction(name);
  if (function == nullptr) return {};
  return to_vector(map_range(function->users(), [](User* user) { return cast<CallInst>(user); }));
}

void replaceCall(CallInst& call, Value* result) {
  if (result != nullptr) call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

Value* addStep(IRBuilder<>& builder, StringRef name, ArrayRef<Value*> operands,
               llvm::Type* result = nullptr) {
  return callRuntime(builder, thread_call::kStepPrefix + name,
                     result != nullptr ? result : builder.getVoidTy(), operands);
}

Value* atomicUpdate(IRBuilder<>& builder, AtomicRMWInst::BinOp operation, Value* pointer, Value* value) {
  return builder.CreateAtomicRMW(operation, pointer, value, MaybeAlign(), AtomicOrdering::Monotonic);
}

// Its operands are those of __npusan_atomic_count in the prelude.
void lowerAtomicCount(CallInst& call) {
  IRBuilder<> builder(&call);
  const auto constant = [&call](unsigned i) {
    return cast<ConstantInt>(call.getArgOperand(i))->getZExtValue();
  };
  Value* pointer = builder.CreateIntToPtr(call.getArgOperand(0),
                                          builder.getPtrTy(constant(1) != 0 ? indexOf(Space::UB) : 0));
  Value* limit = builder.CreateTrunc(call.getArgOperand(3), builder.getIntNTy(8 * constant(2)));
  Value* old = atomicUpdate(builder, constant(4) != 0 ? AtomicRMWInst::UIncWrap : AtomicRMWInst::UDecWrap,
                            pointer, limit);
  replaceCall(call, call.use_empty() ? nullptr : builder.CreateZExt(old, call.getType()));
}

AtomicRMWInst::BinOp operationOf(ScalarAtomicOp op, Type type, bool real) {
  using enum AtomicRMWInst::BinOp;
  const bool isSigned = type == Type::S32 || type == Type::S64;
  switch (op) {
    case ScalarAtomicOp::Add: return real ? FAdd : Add;
    case ScalarAtomicOp::Sub: return real ? FSub : Sub;
    case ScalarAtomicOp::Max: return real ? FMax : isSigned ? Max : UMax;
    case ScalarAtomicOp::Min: return real ? FMin : isSigned ? Min : UMin;
    case ScalarAtomicOp::Increment: return UIncWrap;
    case ScalarAtomicOp::Decrement: return UDecWrap;
    case ScalarAtomicOp::And: return And;
    case ScalarAtomicOp::Or: return Or;
    case ScalarAtomicOp::Xor: return Xor;
    default: return Xchg;
  }
}

// Threads and the scalar unit call their atomics by the same names.
void lowerAtomicIntrinsic(CallInst& call, const Variant& variant) {
  IRBuilder<> builder(&call);
  const auto op = static_cast<ScalarAtomicOp>(variant.op);
  Value* pointer = call.getArgOperand(0);
  llvm::Type* type = call.getType();
  if (op != ScalarAtomicOp::CompareAndSwap) {
    return replaceCall(
        call, atomicUpdate(builder, operationOf(op, variant.types[0], type->isFloatingPointTy()), pointer,
                           call.getArgOperand(1)));
  }
  llvm::Type* bits = builder.getIntNTy(type->getPrimitiveSizeInBits());
  Value* found = builder.CreateAtomicCmpXchg(pointer, builder.CreateBitCast(call.getArgOperand(1), bits),
                                             builder.CreateBitCast(call.getArgOperand(2), bits), MaybeAlign(),
                                             AtomicOrdering::Monotonic, AtomicOrdering::Monotonic);
  replaceCall(call, builder.CreateBitCast(builder.CreateExtractValue(found, 0), type));
}

void lowerThreadIntrinsic(CallInst& call, const table::Overload& intrinsic, const Options& options) {
  const std::string& name = intrinsic.row->name;
  if (intrinsic.row->entry == table::Entry::Unrecorded) return;
  if (intrinsic.form->family == ScalarAtomic::kName) return lowerAtomicIntrinsic(call, intrinsic.variant);
  IRBuilder<> builder(&call);
  if (name == "trap") {
    addStep(builder, "trap", {});
  } else if (name == "dcci") {
    addStep(builder, "flush",
            {builder.CreatePtrToInt(call.getArgOperand(0), builder.getInt64Ty()),
             builder.CreateZExtOrTrunc(call.getArgOperand(1), builder.getInt32Ty())});
  } else if (intrinsic.form->family != Annotation::kName) {
    noteGapBefore(call, {name + " at " + placeOf(call, options) +
                             " has no model in a SIMT thread, so it was neither run nor checked",
                         true});
  }
  replaceCall(call, call.getType()->isVoidTy() ? nullptr : Constant::getNullValue(call.getType()));
}

// Whether a value is unset travels with it from lane to lane.
void lowerWarpCall(CallInst& call, bool sanitize) {
  IRBuilder<> builder(&call);
  IntegerType* word = builder.getInt64Ty();
  SmallVector<Value*> operands(call.args());
  Value* own = sanitize ? callRuntime(builder, kUnsetSourceOf, builder.getInt8Ty(), operands[1])
                        : static_cast<Value*>(builder.getInt8(0));
  operands.push_back(builder.CreateZExt(own, builder.getInt32Ty()));
  Value* given = addStep(builder, "warp_call", operands, StructType::get(word, word));
  Value* bits = builder.CreateExtractValue(given, 0);
  if (sanitize) {
    Value* unset = builder.CreateExtractValue(given, 1);
    Value* inactive = builder.CreateICmpEQ(unset, builder.getInt64(model::LaneValue::kFromInactiveLane));
    Value* carried =
        callRuntime(builder, kWithUnsetSource, word, {bits, builder.CreateTrunc(unset, builder.getInt8Ty())});
    bits = builder.CreateSelect(inactive, unsetValue(builder, word, kInactiveLane), carried);
  }
  replaceCall(call, bits);
}

void prepareFunction(Function& function, const Options& options) {
  for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
    auto* call = dyn_cast<CallInst>(instruction);
    if (call == nullptr) continue;
    if (const table::Overload* intrinsic = intrinsicOf(*call)) {
      lowerThreadIntrinsic(*call, *intrinsic, options);
    } else if (thread_call::calleeOf(*call) == "__npusan_warp_call") {
      lowerWarpCall(*call, options.sanitize);
    } else if (IRBuilder<> builder(call); thread_call::calleeOf(*call) == "clock") {
      replaceCall(*call, callRuntime(builder, StringRef(table::kIntrinsicPrefix) + "get_sys_cnt",
                                     call->getType(), {}));
    }
  }
  if (!isKernel(function)) return;
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (DISubprogram* scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  callRuntime(builder, thread_call::kGrid, builder.getVoidTy(), {});
}

// The vector function itself is an operand only for the sake of its bounds.
void adoptLaunch(CallInst& launch) {
  auto& body = *cast<Function>(launch.getArgOperand(1)->stripPointerCasts());
  body.addFnAttr(annotation::kThread);
  body.addFnAttr(kTakesProgramMemory);
  if (const auto* named = dyn_cast<Function>(launch.getArgOperand(0)->stripPointerCasts()))
    body.addFnAttr(annotation::kLaunchBounds, std::to_string(launchBoundsOf(*named)));
  launch.setArgOperand(0, Constant::getNullValue(launch.getArgOperand(0)->getType()));
}

}  // namespace

void adoptGenericUb(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.getSection() != kGenericUbSection) continue;
    auto* onChip =
        new GlobalVariable(module, variable.getValueType(), false, variable.getLinkage(),
                           variable.isDeclaration() ? nullptr : UndefValue::get(variable.getValueType()), "",
                           &variable, GlobalValue::NotThreadLocal, indexOf(Space::UB));
    onChip->takeName(&variable);
    onChip->setAlignment(variable.getAlign());
    onChip->addAttribute(kGenericUbSection);
    variable.replaceAllUsesWith(ConstantExpr::getAddrSpaceCast(onChip, variable.getType()));
    variable.eraseFromParent();
  }
}

bool hasGenericAddress(const GlobalVariable& variable) { return variable.hasAttribute(kGenericUbSection); }

SetVector<Function*> functionsReachedFrom(Function& function) {
  SetVector<Function*> reached;
  reached.insert(&function);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (Instruction& instruction : instructions(*reached[i])) {
      for (Value* operand : instruction.operand_values()) {
        if (auto* named = dyn_cast<Function>(operand)) reached.insert(named);
      }
    }
  }
  return reached;
}

void prepareThreadCode(Module& module, const Options& options) {
  for (CallInst* call : callsOfFunction(module, "__npusan_atomic_count")) lowerAtomicCount(*call);
  const SmallVector<CallInst*> launches = callsOfFunction(module, thread_call::kLaunch);
  for (CallInst* launch : launches) adoptLaunch(*launch);
  SetVector<Function*> threadCode;
  for (Function& function : make_filter_range(module, isThreadCode))
    threadCode.set_union(functionsReachedFrom(function));
  threadCode.remove_if([](const Function* function) { return function->isDeclaration(); });
  if (threadCode.empty()) return;
  module.getOrInsertNamedMetadata(thread_call::kInModule);
  for (Function* function : threadCode) {
    function->addFnAttr(annotation::kThread);
    prepareFunction(*function, options);
  }
  for (Function& kernel : make_filter_range(module, isKernel)) {
    if (any_of(functionsReachedFrom(kernel), [](const Function* it) { return isThreadCode(*it); }))
      kernel.addFnAttr(kHasThreads);
  }
}

bool hasThreads(const Function& kernel) { return kernel.hasFnAttribute(kHasThreads); }

u32 launchBoundsOf(const Function& function) {
  return function.getFnAttributeAsParsedInteger(annotation::kLaunchBounds, kDefaultLaunchBounds);
}

}  // namespace npusan::pass
