#include "compiler_pass/lower/unseen_code.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/DynamicLibrary.h>
#include <llvm/Support/Regex.h>

#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/demangler.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/ir/sites.h"
#include "plugin/table/overloads.h"

using namespace llvm;

namespace npusan::pass {
namespace {

bool isEnteredFromAfar(const Function& function) {
  return !function.isDeclaration() && !isKernel(function) && !function.getName().starts_with("npusan.") &&
         (!function.hasLocalLinkage() || function.hasAddressTaken());
}

// npusan's runtime and the C and C++ libraries issue no instructions, and they cannot reach device memory.
bool mayActUnseen(const Function& function, const TargetLibraryInfoImpl& libraries) {
  static const Regex kSystem(
      "^(__npusan_|__sanitizer_|__cce_|__cxa_|__assert|__errno|_Z(N[KRO]*)?(S[tsaiod]|9__gnu_cxx)|_Z(nw|na|"
      "dl|da)|"
      "(clock_gettime|nanosleep|fflush|nan[fl]?|__(mul|div)[hsdxt]c3)$)");
  const StringRef name = function.getName();
  if (function.hasLocalLinkage() || function.isIntrinsic() || table::findIntrinsic(name) != nullptr)
    return false;
  LibFunc known{};
  return isDeviceFunction(function) || (!libraries.getLibFunc(function, known) && !kSystem.match(name));
}

bool isOnStackOrConstant(const Value* argument) {
  if (!argument->getType()->isPointerTy()) return true;
  SmallVector<const Value*> objects;
  getUnderlyingObjects(argument, objects);
  return all_of(objects, [](const Value* object) {
    const auto* variable = dyn_cast<GlobalVariable>(object);
    return isa<AllocaInst, ConstantPointerNull>(object) || (variable != nullptr && variable->isConstant());
  });
}

// LLVM knows only some of the C library by name. The rest is harmless if it is given no device memory.
bool isHarmlessLibraryCall(const CallBase& call) {
  static auto libraries = sys::DynamicLibrary::getPermanentLibrary("libm.so.6");  // and libc, which it needs
  const Function* callee = call.getCalledFunction();
  return callee != nullptr && callee->isDeclaration() && !isDeviceFunction(*callee) &&
         libraries.getAddressOfSymbol(callee->getName().str().c_str()) != nullptr &&
         all_of(call.args(), isOnStackOrConstant);
}

SmallVector<CallBase*> callsThatMayBeUnseen(Module& module) {
  const TargetLibraryInfoImpl libraries{Triple(module.getTargetTriple())};
  DenseSet<const Value*> harmless;
  for (const Function& function : module) {
    if (!mayActUnseen(function, libraries)) harmless.insert(&function);
  }
  SmallVector<CallBase*> calls;
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallBase>(&instruction);
      if (call != nullptr && !call->isInlineAsm() && !harmless.contains(call->getCalledOperand()) &&
          !isHarmlessLibraryCall(*call))
        calls.push_back(call);
    }
  }
  return calls;
}

void catchUpBefore(Instruction& instruction) {
  IRBuilder<> builder(&instruction);
  callRuntime(builder, "__npusan_model_catch_up", builder.getVoidTy(), {});
}

void watchCall(CallBase& call, const Options& options) {
  IRBuilder<> builder(&call);
  const auto* callee = dyn_cast<Function>(call.getCalledOperand());
  Value* name = ConstantPointerNull::get(builder.getPtrTy());
  if (callee != nullptr) name = builder.CreateGlobalString(sourceNameOf(*callee));
  callRuntime(builder, "__npusan_model_call", builder.getVoidTy(),
              {call.getCalledOperand(), name, builder.CreateGlobalString(placeOf(call, options))});
  if (!call.isTerminator() && !call.isMustTailCall()) catchUpBefore(*call.getNextNode());
}

void registerFunctions(Module& module, ArrayRef<Function*> functions, bool deviceCode) {
  if (functions.empty()) return;
  runAtStartUp(module, [&](IRBuilder<>& builder) {
    for (Function* function : functions) {
      callRuntime(builder, "__npusan_register_function", builder.getVoidTy(),
                  {function, builder.CreateGlobalString(sourceNameOf(*function)),
                   builder.getInt32(deviceCode ? 1 : 0)});
    }
  });
}

}  // namespace

void watchForUnseenCode(Module& module, const Options& options) {
  const auto entered = to_vector(make_pointer_range(make_filter_range(module, isEnteredFromAfar)));
  if (options.sanitize) {
    for (CallBase* call : callsThatMayBeUnseen(module)) watchCall(*call, options);
  }
  for (Function* function : entered) {
    Instruction& first = *function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    function->removeFnAttr(Attribute::Memory);
    if (options.sanitize) {
      catchUpBefore(first);
    } else {
      IRBuilder<> builder(&first);
      callRuntime(builder, "__npusan_model_enter_uninstrumented", builder.getVoidTy(),
                  builder.CreateGlobalString(sourceNameOf(*function)));
    }
  }
  registerFunctions(module, entered, true);
}

void nameHostCopies(Module& module) {
  const auto escapes = [](const Function& function) {
    return isDeviceFunction(function) && isEnteredFromAfar(function) && function.hasAddressTaken();
  };
  registerFunctions(module, to_vector(make_pointer_range(make_filter_range(module, escapes))), false);
}

}  // namespace npusan::pass
