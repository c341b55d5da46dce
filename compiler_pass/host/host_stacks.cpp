#include "compiler_pass/host/host_stacks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// The runtime itself, or a function of another file that is not the C or C++ library's.
bool mayEnterRuntime(const Function& declaration, const TargetLibraryInfoImpl& libraries) {
  static const Regex kStandard("^(_Z(N[KRO]*)?(S[tsaiod]|9__gnu_cxx)|__cxa_|__cce_|__npusan_stage)");
  LibFunc known{};
  return !declaration.isIntrinsic() && !isKernel(declaration) && !libraries.getLibFunc(declaration, known) &&
         !kStandard.match(declaration.getName());
}

SetVector<const Value*> functionsReachingRuntime(const Module& module) {
  const TargetLibraryInfoImpl libraries{Triple(module.getTargetTriple())};
  SetVector<const Value*> reaching;
  for (const Function& function : module) {
    if (function.isDeclaration() && mayEnterRuntime(function, libraries)) reaching.insert(&function);
  }
  for (size_t next = 0; next < reaching.size(); ++next) {  // NOLINT(modernize-loop-convert): it grows
    for (const User* user : reaching[next]->users()) {
      if (const auto* call = dyn_cast<CallBase>(user)) reaching.insert(call->getFunction());
      if (isa<GlobalAlias>(user)) reaching.insert(user);
    }
  }
  return reaching;
}

// A function writes its own slot before each call, so an exception that skips the return leaves
// nothing stale behind.
void bracket(Function& function, ArrayRef<CallBase*> calls, SiteTableBuilder& sites) {
  BasicBlock& entry = function.getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  Value* depth = callRuntime(builder, "__npusan_host_depth", builder.getInt64Ty(), {});
  for (CallBase* call : calls) {
    builder.SetInsertPoint(call);
    Value* site = builder.CreateAdd(sites.loadBase(builder), builder.getInt64(sites.add(*call)));
    callRuntime(builder, "__npusan_host_call", builder.getVoidTy(), {depth, site});
    if (auto* invoke = dyn_cast<InvokeInst>(call)) {
      builder.SetInsertPoint(invoke->getNormalDest()->getFirstInsertionPt());
    } else {
      builder.SetInsertPoint(call->getNextNode());
    }
    callRuntime(builder, "__npusan_host_return", builder.getVoidTy(), depth);
  }
}

}  // namespace

void recordHostStacks(Module& module, const Options& options) {
  const SetVector<const Value*> reaching = functionsReachingRuntime(module);
  SiteTableBuilder sites(module, options);
  for (Function& function : module) {
    SmallVector<CallBase*> calls;
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call == nullptr || !call->getDebugLoc() || call->isMustTailCall()) continue;
      if (isLibraryFile(call->getDebugLoc()->getFile(), options)) continue;
      if (call->isIndirectCall() || reaching.contains(call->getCalledOperand())) calls.push_back(call);
    }
    if (!calls.empty()) bracket(function, calls, sites);
  }
  sites.finish();
}

}  // namespace npusan::pass
