#include "compiler_pass/ir/annotations.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace npusan::pass {
namespace {

using annotation::kDevice;
using annotation::kKernel;
constexpr StringLiteral kCores = "npusan.cores";
constexpr StringLiteral kScheduleMode = "npusan.schedule_mode";
constexpr StringLiteral kBatchMode = "npusan.batch_mode";
constexpr StringLiteral kNoSanitize = "npusan.no_sanitize";
constexpr StringLiteral kPerCore = "npusan.per_core";
constexpr StringLiteral kVectorFunction = "npusan.vector_function";
constexpr StringLiteral kWorkspace = "npusan.workspace";

StringRef stringOf(const Value* value) {
  StringRef text;
  return getConstantStringInfo(value, text) ? text : "";
}

// "1:2" reads back as one cube core and two vector cores.
void setCores(Function& kernel, u64 cubes, u64 vectors) {
  kernel.addFnAttr(kCores, (Twine(cubes) + ":" + Twine(vectors)).str());
}

void adopt(Function& function, StringRef annotation, const Constant* arguments) {
  if (annotation == kKernel || annotation == kDevice || annotation == kVectorFunction ||
      annotation == annotation::kThread) {
    function.addFnAttr(annotation);
  } else if (annotation == annotation::kLaunchBounds) {
    function.addFnAttr(annotation,
                       std::to_string(arguments->getAggregateElement(0U)->getUniqueInteger().getZExtValue()));
  } else if (annotation == kCores) {
    const auto number = [&](unsigned i) {
      return arguments->getAggregateElement(i)->getUniqueInteger().getZExtValue();
    };
    setCores(function, number(0), number(1));
  } else if (annotation == kScheduleMode) {
    if (arguments->getAggregateElement(0U)->isOneValue()) function.addFnAttr(kBatchMode);
  } else if (annotation == kNoSanitize) {
    for (const Value* sanitizer : arguments->operands()) {
      if (is_contained({"npusan", "all", "address", "memory", "thread"}, stringOf(sanitizer))) {
        function.addFnAttr(Attribute::DisableSanitizerInstrumentation);
      }
    }
  }
}

// KERNEL_TASK_TYPE_DEFAULT(type) in a kernel's body arrives as a call with the type's name.
void adoptTaskTypes(Module& module) {
  Function* marker = module.getFunction("__npusan_kernel_type");
  if (marker == nullptr) return;
  for (User* user : make_early_inc_range(marker->users())) {
    auto* call = cast<CallInst>(user);
    const StringRef type = stringOf(call->getArgOperand(0));
    if (type.ends_with("AIV_ONLY") || type.ends_with("MIX_AIV_1_0")) setCores(*call->getFunction(), 0, 1);
    if (type.ends_with("AIC_ONLY") || type.ends_with("MIX_AIC_1_0")) setCores(*call->getFunction(), 1, 0);
    if (type.ends_with("MIX_AIC_1_1")) setCores(*call->getFunction(), 1, 1);
    if (type.ends_with("MIX_AIC_1_2")) setCores(*call->getFunction(), 1, 2);
    call->eraseFromParent();
  }
}

// Clang has left out the prelude's variable if only another file reads it.
GlobalVariable* workspaceVariable(Module& module) {
  PointerType* pointer = PointerType::get(module.getContext(), 0);
  auto* variable = cast<GlobalVariable>(module.getOrInsertGlobal("__npusan_kfc_workspace", pointer));
  variable->setInitializer(ConstantPointerNull::get(pointer));
  variable->setLinkage(GlobalValue::LinkOnceODRLinkage);
  variable->addAttribute(kPerCore);
  return variable;
}

// An annotated parameter arrives as a call with its stack slot, after the slot has been filled. The kernel
// gets the address past the system's part, whose size is the annotation's argument.
void adoptWorkspaces(Module& module) {
  Function* marker = module.getFunction("llvm.var.annotation.p0.p0");
  if (marker == nullptr) return;
  for (User* user : make_early_inc_range(marker->users())) {
    auto* call = cast<CallInst>(user);
    if (stringOf(call->getArgOperand(1)) != kWorkspace) continue;
    if (IRBuilder<> builder(call); isKernel(*call->getFunction())) {
      Value* slot = call->getArgOperand(0);
      Value* workspace = builder.CreateLoad(builder.getPtrTy(), slot);
      builder.CreateStore(workspace, workspaceVariable(module));
      Value* systemBytes =
          cast<GlobalVariable>(call->getArgOperand(4))->getInitializer()->getAggregateElement(0U);
      builder.CreateStore(builder.CreatePtrAdd(workspace, systemBytes), slot);
    }
    call->eraseFromParent();
  }
}

}  // namespace

void adoptAnnotations(Module& module) {
  GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return;
  for (const Value* entry : annotations->getInitializer()->operands()) {
    const auto* fields = cast<Constant>(entry);
    Value* subject = fields->getOperand(0)->stripPointerCasts();
    const StringRef annotation = stringOf(fields->getOperand(1));
    const auto* arguments = dyn_cast<GlobalVariable>(fields->getOperand(4));
    if (auto* function = dyn_cast<Function>(subject)) {
      adopt(*function, annotation, arguments != nullptr ? arguments->getInitializer() : nullptr);
    } else if (auto* variable = dyn_cast<GlobalVariable>(subject);
               variable != nullptr && annotation == kPerCore) {
      variable->addAttribute(kPerCore);
    }
  }
  annotations->eraseFromParent();
  adoptTaskTypes(module);
  adoptWorkspaces(module);
}

bool isKernel(const Function& function) { return function.hasFnAttribute(kKernel); }
bool isDeviceFunction(const Function& function) { return function.hasFnAttribute(kDevice); }
bool isExportedDeviceFunction(const Function& function) {
  return isDeviceFunction(function) && !isKernel(function) && !function.isDiscardableIfUnused();
}
bool isVectorFunction(const Function& function) { return function.hasFnAttribute(kVectorFunction); }
bool isUnchecked(const Function& function) {
  return function.hasFnAttribute(Attribute::DisableSanitizerInstrumentation);
}
bool isInBatchMode(const Function& kernel) { return kernel.hasFnAttribute(kBatchMode); }
bool isThreadCode(const Function& function) { return function.hasFnAttribute(annotation::kThread); }
bool isPerCore(const GlobalVariable& variable) { return variable.hasAttribute(kPerCore); }

std::optional<LaunchShape> declaredShape(const Function& kernel) {
  const auto [cubes, vectors] = kernel.getFnAttribute(kCores).getValueAsString().split(':');
  LaunchShape shape{};
  if (cubes.getAsInteger(10, shape.cubesPerBlock) || vectors.getAsInteger(10, shape.vectorsPerBlock)) {
    return std::nullopt;
  }
  return shape;
}

}  // namespace npusan::pass
