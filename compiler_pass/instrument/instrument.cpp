#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler_pass/instrument/unset_tracking.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/polling.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"
#include "compiler_pass/marks/marks.h"
#include "compiler_pass/marks/thread_calls.h"
#include "plugin/abi/annotation.h"

using namespace llvm;

namespace npusan::pass {
namespace {

StringRef hookOf(ScalarOp op) {
  switch (op) {
    case ScalarOp::Load: return "load";
    case ScalarOp::Store: return "store";
    case ScalarOp::LoadBytes: return "load_bytes";
    case ScalarOp::StoreBytes: return "store_bytes";
    default: return "atomic";
  }
}

// A call that stayed a call, into code that can write records of its own.
bool mayRecord(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (callee == nullptr) return !call.isInlineAsm();
  return !callee->isDeclaration() || isDeviceFunction(*callee);
}

// Nothing may be put after an invoke or a forced tail call.
bool canBeFollowed(const CallBase& call) { return !call.isTerminator() && !call.isMustTailCall(); }

// Takes a source, the table of their sites, and the hook's arguments, of which it fills in one from the
// table. It skips the hook if the source is 0, with a branch that would change the caller's loops if it were
// there.
Function* guardOfUnsetHook(Function& hook, unsigned siteArgument) {
  const std::string name = ("__npusan_check_unset." + hook.getName()).str();
  Module& module = *hook.getParent();
  if (Function* known = module.getFunction(name)) return known;
  IRBuilder<> builder(module.getContext());
  SmallVector<llvm::Type*> parameters = {builder.getInt8Ty(), builder.getPtrTy()};
  append_range(parameters, hook.getFunctionType()->params());
  Function* guard = Function::Create(FunctionType::get(builder.getVoidTy(), parameters, false),
                                     GlobalValue::InternalLinkage, name, module);
  guard->addFnAttr(Attribute::AlwaysInline);
  guard->setDoesNotThrow();
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "", guard));
  Value* source = builder.CreateZExt(guard->getArg(0), builder.getInt64Ty());
  Value* unset = builder.CreateIsNotNull(source);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      unset, builder.CreateRetVoid(), false, MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
  SmallVector<Value*> arguments(make_pointer_range(drop_begin(guard->args(), 2)));
  arguments[siteArgument] = builder.CreateLoad(
      builder.getInt32Ty(), builder.CreateGEP(builder.getInt32Ty(), guard->getArg(1), source));
  builder.CreateCall(&hook, arguments);
  return guard;
}

class FunctionInstrumenter {
 public:
  FunctionInstrumenter(Function& function, SiteTableBuilder& sites)
      : function_(function), sites_(sites), builder_(function.getContext()) {}

  void run(ArrayRef<PollingLoop> pollingLoops) {
    const UnsetChecks unset = trackUnsetValues(function_, sites_);
    SmallVector<Instruction*> original;
    for (Instruction& instruction : instructions(function_)) {
      if (!instruction.hasMetadata(LLVMContext::MD_nosanitize)) original.push_back(&instruction);
      if (pollsSsBuffer(instruction)) traits_[&instruction] = {.polls = true};
    }
    for (const PollingLoop& loop : pollingLoops) {
      for (const Instruction* read : loop.reads) {
        traits_[read] = {.polls = true, .neverInvalidates = isa<LoadInst>(read) && !loop.invalidates};
      }
    }
    for (const UnsetCheck& check : unset.checks) reportUnset(check, unset.sites);
    for (Instruction* instruction : original) instrument(*instruction);
  }

 private:
  void instrument(Instruction& instruction) {
    builder_.SetInsertPoint(&instruction);
    auto* call = dyn_cast<CallBase>(&instruction);
    if (isThreadCode(function_) || thread_call::startsThreads(instruction)) {
      giveSite(instruction);
    } else if (const table::Overload* intrinsic = intrinsicOf(instruction)) {
      reportIntrinsic(*call, *intrinsic);
    } else if (const StringRef hook = hookMarkedBy(instruction); !hook.empty()) {
      reportOperands(*call, hook, SmallVector<Value*>(call->args()));
      instruction.eraseFromParent();
    } else if (call != nullptr && mayRecord(*call)) {
      bracket(*call);
    } else {
      for (const MemoryAccess& access : accessesOf(instruction)) {
        if (access.space != Space::Stack)
          reportAccess(instruction, access.op, access.space, *access.pointer, access.size);
      }
    }
  }

  // The model writes the records of threads.
  void giveSite(Instruction& instruction) {
    if (!hookMarkedBy(instruction).empty()) return void(instruction.eraseFromParent());
    if (!thread_call::isStep(instruction) && !thread_call::startsThreads(instruction)) return;
    loadEntryValues();
    callRuntime(builder_, thread_call::kSite, builder_.getVoidTy(),
                builder_.CreateAdd(siteBase_, builder_.getInt64(sites_.add(instruction))));
  }

  // An access of the scalar unit that threads may synchronise with.
  bool isFlag(const Instruction& access, ScalarOp op, Space space) const {
    return (space == Space::GM || space == Space::UB) && (op == ScalarOp::Load || op == ScalarOp::Store) &&
           (access.isVolatile() || traits_.lookup(&access).polls) &&
           function_.getParent()->getNamedMetadata(thread_call::kInModule) != nullptr;
  }

  void bracket(CallBase& call) {
    // A callee that was `pure` now writes records, and must not be optimised away.
    call.removeFnAttr(Attribute::Memory);
    if (Function* callee = call.getCalledFunction()) callee->removeFnAttr(Attribute::Memory);
    if (!canBeFollowed(call)) return;
    report(call, "call", builder_.getInt32(1));
    builder_.SetInsertPoint(call.getNextNode());
    report(call, "call", builder_.getInt32(0));
  }

  void reportIntrinsic(CallBase& call, const table::Overload& intrinsic) {
    if (intrinsic.row->entry == table::Entry::Unrecorded) return;
    const SmallVector<Value*> operands(call.arg_begin(), call.arg_begin() + intrinsic.parameters.size());
    // A core that looks for a message may wait in this call, and sees what is sent meanwhile.
    if (intrinsic.form->family == Annotation::kName && canBeFollowed(call))
      builder_.SetInsertPoint(call.getNextNode());
    reportOperands(call, intrinsic.label, operands);
  }

  void reportOperands(CallBase& call, StringRef label, ArrayRef<Value*> operands) {
    CallInst* hook = report(call, label, operands);
    for (unsigned i = 0; i < operands.size(); ++i) {
      for (const Attribute::AttrKind extension : {Attribute::SExt, Attribute::ZExt}) {
        if (call.paramHasAttr(i, extension)) hook->addParamAttr(kLeadingParameters + i, extension);
      }
    }
  }

  void reportAccess(Instruction& at, ScalarOp op, Space space, Value* pointer, Value* size) {
    report(at, ((isFlag(at, op, space) ? "volatile_" : "") + hookOf(op)).str(),
           {builder_.getInt32(indexOf(space)), pointer, builder_.CreateZExt(size, builder_.getInt64Ty())});
  }

  void reportUnset(const UnsetCheck& check, Constant* sites) {
    loadEntryValues();
    builder_.SetInsertPoint(check.user);
    Value* target = check.use == ValueUse::Store ? getLoadStorePointerOperand(check.user) : nullptr;
    CallInst* hook = report(
        *check.user, "unset_value",
        {builder_.getInt32(indexOf(check.use)), siteBase_, builder_.getInt32(0),
         target != nullptr ? builder_.CreatePtrToInt(target, builder_.getInt64Ty()) : builder_.getInt64(0)});
    SmallVector<Value*> arguments = {check.source, sites};
    append_range(arguments, hook->args());
    FunctionCallee callee = hook->getCalledFunction();
    if (isThreadCode(function_))
      callee = function_.getParent()->getOrInsertFunction("__npusan_thread_unset", callee.getFunctionType());
    builder_.CreateCall(guardOfUnsetHook(*cast<Function>(callee.getCallee()), kLeadingParameters + 2),
                        arguments);
    hook->eraseFromParent();
  }

  // Calls __sanitizer_report_<label>(memInfo, fileNo, lineNo, pc, operands...).
  CallInst* report(Instruction& at, StringRef label, ArrayRef<Value*> operands) {
    loadEntryValues();
    const u32 site = sites_.add(at, traits_.lookup(&at));
    SmallVector<Value*> arguments = {memInfo_, builder_.getInt64(sites_[site].file),
                                     builder_.getInt64(sites_[site].line),
                                     builder_.CreateAdd(siteBase_, builder_.getInt64(site))};
    append_range(arguments, operands);
    return callRuntime(builder_, StringRef(table::kHookPrefix) + label, builder_.getVoidTy(), arguments);
  }

  void loadEntryValues() {
    if (memInfo_ != nullptr) return;
    BasicBlock& entry = function_.getEntryBlock();
    IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    function_.removeFnAttr(Attribute::Memory);
    memInfo_ = callRuntime(builder, "__npusan_mem_info", builder.getPtrTy(), {});
    siteBase_ = sites_.loadBase(builder);
  }

  static constexpr unsigned kLeadingParameters = 4;

  Function& function_;
  SiteTableBuilder& sites_;
  IRBuilder<> builder_;
  Value* memInfo_ = nullptr;
  Value* siteBase_ = nullptr;
  DenseMap<const Instruction*, SiteTraits> traits_;
};

}  // namespace

PreservedAnalyses InstrumentPass::run(Module& module, ModuleAnalysisManager& analyses) const {
  if (!markOnce(module, "npusan.instrumented")) return PreservedAnalyses::all();
  auto& functionAnalyses = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  SiteTableBuilder sites(module, options);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    FunctionInstrumenter(function, sites).run(functionAnalyses.getResult<PollingLoopAnalysis>(function));
  }
  sites.finish();
  // No function, block or access has gone, and a record call has no result.
  PreservedAnalyses preserved;
  preserved.preserve<FunctionAnalysisManagerModuleProxy>();
  preserved.preserveSet<CFGAnalyses>();
  preserved.preserve<PollingLoopAnalysis>();
  return preserved;
}

}  // namespace npusan::pass
