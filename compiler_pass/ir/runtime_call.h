// How generated code calls the runtime.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace npusan::pass {

// Calls a function of the runtime, declaring it from the types of its arguments.
inline llvm::CallInst* callRuntime(llvm::IRBuilder<>& builder, const llvm::Twine& name, llvm::Type* result,
                                   llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> parameters;
  for (const llvm::Value* argument : arguments) parameters.push_back(argument->getType());
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::CallInst* call = builder.CreateCall(
      module.getOrInsertFunction(name.str(), llvm::FunctionType::get(result, parameters, false)), arguments);
  call->setDoesNotThrow();
  return call;
}

// Runs `body` in a constructor of the module, before any of the user's.
inline void runAtStartUp(llvm::Module& module, llvm::function_ref<void(llvm::IRBuilder<>&)> body) {
  llvm::Function* constructor = llvm::createSanitizerCtor(module, "npusan.start_up");
  llvm::IRBuilder<> builder(constructor->getEntryBlock().getTerminator());
  body(builder);
  llvm::appendToGlobalCtors(module, constructor, 1);
}

}  // namespace npusan::pass
