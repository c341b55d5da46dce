#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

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

}  // namespace npusan::pass
