#include "compiler_pass/ascend_c/library_calls.h"

#include <llvm/Transforms/Utils/Local.h>

#include "compiler_pass/ascend_c/expectations.h"
#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ascend_c/signature.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/runtime_call.h"
#include "plugin/abi/print_operand.h"

using namespace llvm;

namespace npusan::pass {
namespace {

SmallVector<CallBase*> callsOf(Module& module, StringRef name) {
  SmallVector<CallBase*> calls;
  if (Function* callee = module.getFunction(name)) {
    for (User* user : callee->users()) {
      if (auto* call = dyn_cast<CallBase>(user); call != nullptr && call->getCalledOperand() == callee)
        calls.push_back(call);
    }
  }
  return calls;
}

// Erasing an invoke would leave its block without an end.
SmallVector<CallBase*> erasableCallsOf(Module& module, StringRef name) {
  SmallVector<CallBase*> calls = callsOf(module, name);
  for (CallBase*& call : calls) {
    if (auto* invoke = dyn_cast<InvokeInst>(call)) call = changeToCall(invoke);
  }
  return calls;
}

Value* printOperand(IRBuilder<>& builder, StructType* layout, Value* value) {
  using enum PrintOperand::Sort;
  llvm::Type* type = value->getType();
  PrintOperand::Sort sort = Integer;
  unsigned detail = 64;
  if (type->isFloatingPointTy()) {
    sort = Real;
    value = builder.CreateBitCast(builder.CreateFPCast(value, builder.getDoubleTy()), builder.getInt64Ty());
  } else if (type->isPointerTy()) {
    sort = Pointer;
    const unsigned space = value->stripPointerCasts()->getType()->getPointerAddressSpace();
    detail = isOnChip(space) ? space : indexOf(Space::GM);
    value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  } else if (type->isIntegerTy()) {
    detail = std::min(detail, type->getIntegerBitWidth());
    value = builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
  } else {
    value = builder.getInt64(0);
  }
  Constant* head = ConstantStruct::get(layout, builder.getInt32(indexOf(sort)), builder.getInt32(detail),
                                       builder.getInt64(0));
  return builder.CreateInsertValue(head, value, 2);
}

}  // namespace

void lowerAsserts(Module& module) {
  for (CallBase* call : erasableCallsOf(module, "__assert_fail")) {
    IRBuilder<> builder(call);
    callRuntime(builder, "__npusan_print_failure", builder.getVoidTy(), SmallVector<Value*>(call->args()));
    callRuntime(builder, StringRef(table::kIntrinsicPrefix) + "trap", builder.getVoidTy(), {});
    call->eraseFromParent();
  }
}

void lowerPrintf(Module& module) {
  for (CallBase* call : erasableCallsOf(module, "printf")) {
    IRBuilder<> builder(call);
    StructType* layout = StructType::get(builder.getInt32Ty(), builder.getInt32Ty(), builder.getInt64Ty());
    Value* operands = IRBuilder<>(&call->getFunction()->getEntryBlock().front())
                          .CreateAlloca(ArrayType::get(layout, call->arg_size()));
    for (unsigned i = 0; i < call->arg_size(); ++i) {
      builder.CreateStore(printOperand(builder, layout, call->getArgOperand(i)),
                          builder.CreateConstGEP1_32(layout, operands, i));
    }
    call->replaceAllUsesWith(callRuntime(builder, "__npusan_print", call->getType(),
                                         {operands, builder.getInt64(call->arg_size())}));
    call->eraseFromParent();
  }
}

// REGIST_MATMUL_OBJ calls ClearWorkspace, which is empty on the 910B because the vendor's compiler
// calls clearWorkspace. A program that calls it itself is left alone.
void clearMatmulWorkspace(Module& module) {
  const auto find = [&module](StringRef name) -> Function* {
    for (Function& function : module) {
      const std::optional<Signature> signature =
          mayMention(function, name) ? signatureOf(function) : std::nullopt;
      if (signature && signature->owner.empty() && signature->name == name && !function.isDeclaration())
        return &function;
    }
    return nullptr;
  };
  const Function* hook = find(name::kWorkspaceHook);
  if (hook == nullptr) return;
  Function* clear = find(name::kClearWorkspace);
  if (clear == nullptr || clear->getFunctionType() != hook->getFunctionType())
    return noteGapOnEntry(module,
                          libraryMiss("has no " + name::kClearWorkspace + " that takes the workspace", true));
  if (!callsOf(module, clear->getName()).empty()) return;
  for (CallBase* call : callsOf(module, hook->getName())) call->setCalledFunction(clear);
}

}  // namespace npusan::pass
