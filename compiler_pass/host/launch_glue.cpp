#include "compiler_pass/host/launch_glue.h"

#include "compiler_pass/host/kernel_names.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/demangler.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kEntryPrefix = "npusan.entry.";

Function* entryOf(Function& kernel, CoreKind side) {
  LLVMContext& context = kernel.getContext();
  FunctionCallee entry =
      kernel.getParent()->getOrInsertFunction((kEntryPrefix + portableNameOf(kernel) + suffixOf(side)).str(),
                                              llvm::Type::getVoidTy(context), PointerType::get(context, 0));
  return cast<Function>(entry.getCallee());
}

Constant* descriptorOf(Function& kernel, const KernelTraits& traits, IRBuilder<>& builder) {
  const auto entry = [&](CoreKind side) -> Constant* {
    if (traits.shape.perBlock(side) == 0) return ConstantPointerNull::get(builder.getPtrTy());
    return entryOf(kernel, side);
  };
  Constant* fields = ConstantStruct::getAnon(
      {builder.CreateGlobalString(sourceNameOf(kernel)), entry(CoreKind::Vector), entry(CoreKind::Cube),
       builder.getInt8(traits.shape.cubesPerBlock), builder.getInt8(traits.shape.vectorsPerBlock),
       builder.getInt8(indexOf(traits.chip)), builder.getInt8(traits.instrumented ? 1 : 0),
       builder.getInt8(traits.autoSync ? 1 : 0), builder.getInt8(traits.dropsCache ? 1 : 0),
       builder.getInt32(traits.stackBytes), builder.getInt32(traits.reservedUbBytes),
       builder.getInt8(isInBatchMode(kernel) ? 1 : 0), builder.getInt8(traits.threads.any ? 1 : 0),
       builder.getInt8(traits.threads.staticUbBytes ? 1 : 0),
       builder.getInt32(traits.threads.staticUbBytes.value_or(0)),
       builder.getInt32(traits.threads.launchBounds)});
  return new GlobalVariable(*kernel.getParent(), fields->getType(), true, GlobalValue::PrivateLinkage, fields,
                            "npusan.kernel");
}

}  // namespace

StructType* argumentsOf(const Function& kernel) {
  SmallVector<llvm::Type*> members;
  for (const Argument& argument : kernel.args()) {
    members.push_back(argument.hasByValAttr() ? argument.getParamByValType() : argument.getType());
  }
  return StructType::get(kernel.getContext(), members);
}

void addCoreEntry(Function& kernel, CoreKind side) {
  Function* entry = entryOf(kernel, side);
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "", entry));
  StructType* packed = argumentsOf(kernel);
  SmallVector<Value*> arguments;
  for (const Argument& parameter : kernel.args()) {
    Value* member = builder.CreateStructGEP(packed, entry->getArg(0), parameter.getArgNo());
    arguments.push_back(parameter.hasByValAttr() ? member : builder.CreateLoad(parameter.getType(), member));
  }
  // Inlined, a by-value argument could be read where the host left it, and not from the core's stack.
  kernel.removeFnAttr(Attribute::AlwaysInline);
  kernel.addFnAttr(Attribute::NoInline);
  builder.CreateCall(&kernel, arguments)
      ->setAttributes(kernel.getAttributes().removeFnAttributes(kernel.getContext()));
  builder.CreateRetVoid();
}

void addIdleEntry(Function& kernel, CoreKind side) {
  Function* entry = entryOf(kernel, side);
  entry->setLinkage(GlobalValue::InternalLinkage);
  IRBuilder<>(BasicBlock::Create(kernel.getContext(), "", entry)).CreateRetVoid();
}

u64 argumentBytesOf(const Function& kernel) {
  return kernel.getDataLayout().getTypeAllocSize(argumentsOf(kernel));
}

bool isCoreEntry(const Function& function) { return function.getName().starts_with(kEntryPrefix); }

Constant* replaceWithLaunchStub(Function& kernel, const KernelTraits& traits) {
  const GlobalValue::LinkageTypes linkage = kernel.getLinkage();
  kernel.deleteBody();
  kernel.setLinkage(linkage);
  IRBuilder<> builder(BasicBlock::Create(kernel.getContext(), "", &kernel));
  const DataLayout& layout = kernel.getDataLayout();
  StructType* packed = argumentsOf(kernel);
  Value* arguments = builder.CreateAlloca(packed);
  for (Argument& argument : kernel.args()) {
    Value* member = builder.CreateStructGEP(packed, arguments, argument.getArgNo());
    if (argument.hasByValAttr()) {
      builder.CreateMemCpy(member, Align(), &argument, Align(),
                           layout.getTypeAllocSize(argument.getParamByValType()));
    } else {
      builder.CreateStore(&argument, member);
    }
  }
  Constant* descriptor = descriptorOf(kernel, traits, builder);
  callRuntime(builder, "__npusan_stage_kernel", builder.getVoidTy(),
              {descriptor, arguments, builder.getInt64(argumentBytesOf(kernel))});
  if (kernel.getReturnType()->isVoidTy()) {
    builder.CreateRetVoid();
  } else {
    builder.CreateRet(Constant::getNullValue(kernel.getReturnType()));
  }
  return descriptor;
}

}  // namespace npusan::pass
