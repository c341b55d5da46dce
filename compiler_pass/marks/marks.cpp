#include "compiler_pass/marks/marks.h"

#include "compiler_pass/ir/runtime_call.h"
#include "recorder/base/reflection.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kMarkPrefix = "__npusan_mark.";
constexpr StringLiteral kTagPrefixes[] = {"__npusan_tile.", "__npusan_slice.", "__npusan_narrowing.",
                                          "__npusan_pointer."};

void appendCalls(SmallVectorImpl<CallInst*>& calls, Function& callee) {
  for (User* user : callee.users()) calls.push_back(cast<CallInst>(user));
}

}  // namespace

CallInst* addMark(IRBuilder<>& builder, StringRef hook, ArrayRef<Value*> operands) {
  return callRuntime(builder, kMarkPrefix + hook, builder.getVoidTy(), operands);
}

StringRef hookMarkedBy(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  return name.consume_front(kMarkPrefix) ? name : "";
}

SmallVector<CallInst*> marksOf(Module& module, StringRef hook) {
  SmallVector<CallInst*> marks;
  if (Function* callee = module.getFunction((kMarkPrefix + hook).str())) appendCalls(marks, *callee);
  return marks;
}

CallInst* addTag(IRBuilder<>& builder, Tag kind, llvm::Type* result, ArrayRef<Value*> operands) {
  std::string name = kTagPrefixes[indexOf(kind)].str();
  raw_string_ostream types(name);
  types << *result;
  for (const Value* operand : operands) types << '.' << *operand->getType();
  CallInst* call = callRuntime(builder, name, result, operands);
  call->setDoesNotAccessMemory();
  call->addFnAttr(Attribute::WillReturn);
  return call;
}

CallInst* asTag(Value* value, Tag kind) {
  auto* call = dyn_cast<CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName().starts_with(kTagPrefixes[indexOf(kind)])
             ? call
             : nullptr;
}

SmallVector<CallInst*> tagsOf(Module& module, Tag kind) {
  SmallVector<CallInst*> tags;
  for (Function& callee : module) {
    if (callee.getName().starts_with(kTagPrefixes[indexOf(kind)])) appendCalls(tags, callee);
  }
  return tags;
}

void removeTags(Module& module, Tag kind) {
  for (CallInst* call : tagsOf(module, kind)) {
    call->replaceAllUsesWith(IRBuilder<>(call).CreateTrunc(call->getArgOperand(0), call->getType()));
    call->eraseFromParent();
  }
}

}  // namespace npusan::pass
