#include "driver/launch/launch_module.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler_pass/ir/annotations.h"
#include "driver/launch/launch_text.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// Null if that parameter is no pointer.
Argument* workspaceOf(Function& kernel, bool beforeTiling) {
  size_t count = kernel.arg_size();
  // A small struct arrives in two registers.
  if (beforeTiling && count > 1) count -= kernel.getArg(count - 1)->getName().ends_with(".coerce1") ? 2 : 1;
  Argument* workspace = count > 0 ? kernel.getArg(count - 1) : nullptr;
  return workspace != nullptr && workspace->getType()->isPointerTy() && !workspace->hasByValAttr() ? workspace
                                                                                                   : nullptr;
}

bool isLaunchFunction(const Value* value) {
  const auto* function = dyn_cast<Function>(value);
  return function != nullptr && function->getSection() == kLaunchSection;
}

}  // namespace

void enterWorkspaces(Module& device) {
  Function* beforeTiling = device.getFunction(kWorkspaceBeforeTiling);
  Function* enter = beforeTiling != nullptr ? beforeTiling : device.getFunction(kWorkspaceLast);
  if (enter == nullptr) return;
  removeFromUsedLists(device, [enter](const Constant* used) { return used == enter; });
  for (Function& kernel : make_filter_range(device, pass::isKernel)) {
    Argument* workspace = kernel.isDeclaration() ? nullptr : workspaceOf(kernel, beforeTiling != nullptr);
    if (workspace == nullptr) continue;
    IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (DISubprogram* scope = kernel.getSubprogram())
      builder.SetCurrentDebugLocation(DILocation::get(device.getContext(), scope->getLine(), 0, scope));
    CallInst* call = builder.CreateCall(enter, workspace);
    workspace->replaceUsesWithIf(call, [call](const Use& use) { return use.getUser() != call; });
  }
}

std::unique_ptr<Module> takeLaunchFunctions(Module& device) {
  if (none_of(make_pointer_range(device), isLaunchFunction)) return nullptr;
  std::unique_ptr<Module> launches = CloneModule(device);
  launches->setModuleInlineAsm("");
  for (GlobalVariable& variable : make_early_inc_range(launches->globals())) {
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();
  }
  for (GlobalValue& value : launches->global_values()) {
    if (value.isDeclaration()) continue;
    const bool exported = isLaunchFunction(&value) && !value.hasLocalLinkage();
    // Two sources may include one kernel.
    value.setLinkage(exported ? GlobalValue::WeakAnyLinkage : GlobalValue::InternalLinkage);
    if (auto* object = dyn_cast<GlobalObject>(&value)) object->setComdat(nullptr);
    if (!exported) continue;
    value.setVisibility(GlobalValue::DefaultVisibility);
    value.setDSOLocal(false);
    cast<Function>(value).setSection("");
  }

  removeFromUsedLists(device, isLaunchFunction);
  for (Function* function : make_filter_range(make_pointer_range(device), isLaunchFunction)) {
    function->deleteBody();
    function->setComdat(nullptr);
    function->setSection("");
  }
  return launches;
}

void addLaunchFunctions(Module& host, std::unique_ptr<Module> launches, const pass::Target& target,
                        const pass::Options& options, pass::DeviceKernels kernels) {
  for (pass::DeviceKernel& kernel : make_second_range(kernels)) kernel.exported = false;  // `host` does that
  if (Error mismatch = pass::buildHostSide(*launches, target, options, kernels))
    throw std::runtime_error(toString(std::move(mismatch)));
  if (Linker::linkModules(host, std::move(launches))) report_fatal_error("cannot link the launch functions");
}

}  // namespace npusan::driver
