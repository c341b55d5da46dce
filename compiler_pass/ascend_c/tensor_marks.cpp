#include "compiler_pass/ascend_c/tensor_marks.h"

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ir/runtime_call.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kMarkPrefix = "npusan.mark.";

// A member of a tensor that the marks read.
struct Member {
  unsigned offset;
  unsigned bits;
};
constexpr Member kLocalBytes{0, 32};
constexpr Member kLocalAddress{4, 32};
constexpr Member kLocalBuffer{8, 64};
constexpr Member kLocalPosition{16, 8};
constexpr Member kGlobalAddress{0, 64};
constexpr Member kGlobalCount{16, 64};

Value* read(IRBuilder<>& builder, Value* tensor, Member member) {
  LoadInst* load = builder.CreateLoad(builder.getIntNTy(member.bits),
                                      builder.CreateConstGEP1_32(builder.getInt8Ty(), tensor, member.offset));
  load->setNoSanitizeMetadata();
  return builder.CreateZExt(load, builder.getIntNTy(std::max(member.bits, 32U)));
}

bool isClass(const llvm::Type* type, StringRef name) {
  const auto* record = dyn_cast_or_null<StructType>(type);
  return record != nullptr && record->hasName() &&
         record->getName().split(("class." + name::kNamespace + "::").str()).second.split('.').first == name;
}

// Its scalars in order, as "i32 ptr ".
std::string scalarsOf(const llvm::Type* type) {
  if (type->isPointerTy()) return "ptr ";
  if (type->isIntegerTy()) return "i" + std::to_string(type->getIntegerBitWidth()) + " ";
  if (!type->isStructTy()) return "other ";
  std::string scalars;
  for (const llvm::Type* member : type->subtypes()) scalars += scalarsOf(member);
  return scalars;
}

}  // namespace

StringRef tensorOfUnknownLayout(const Module& module) {
  const std::pair<StringRef, StringRef> layouts[] = {{name::kLocalTensor, "i32 i32 ptr i8 "},
                                                     {name::kGlobalTensor, "ptr ptr i64 "}};
  for (const StructType* type : module.getIdentifiedStructTypes()) {
    for (const auto& [tensor, scalars] : layouts) {
      if (!type->isOpaque() && isClass(type, tensor) && !StringRef(scalarsOf(type)).starts_with(scalars))
        return tensor;
    }
  }
  return "";
}

bool isLocalTensor(const llvm::Type* type) { return isClass(type, name::kLocalTensor); }

void clearMarkedMembers(Function& constructor, bool global) {
  const Member last = global ? kGlobalCount : kLocalPosition;
  IRBuilder<> builder(&*constructor.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  builder.CreateMemSet(constructor.getArg(0), builder.getInt8(0), last.offset + last.bits / 8, Align())
      ->setNoSanitizeMetadata();
}

TensorMarker::TensorMarker(Instruction* before, const Instruction& call) : builder_(before) {
  builder_.SetCurrentDebugLocation(call.getDebugLoc());
}

void TensorMarker::operand(Value* tensor, bool global, Announcer by) {
  const auto member = [&](Member which) { return read(builder_, tensor, which); };
  Value* first = builder_.getInt32(std::exchange(first_, false) ? 1 : 0);
  Value* announcer = builder_.getInt32(indexOf(by));
  if (global) return mark("global_tensor", {first, announcer, member(kGlobalAddress), member(kGlobalCount)});
  mark("local_tensor", {first, announcer, member(kLocalPosition), member(kLocalAddress), member(kLocalBytes),
                        member(kLocalBuffer)});
}

void TensorMarker::localOrigin(Value* tensor) {
  mark("local_origin", {read(builder_, tensor, kLocalPosition), read(builder_, tensor, kLocalAddress),
                        read(builder_, tensor, kLocalBytes)});
}

void TensorMarker::globalOrigin(Value* tensor, u64 elementBytes) {
  mark("global_origin", {read(builder_, tensor, kGlobalAddress), read(builder_, tensor, kGlobalCount),
                         builder_.getInt64(elementBytes)});
}

void TensorMarker::queue(QueueOp op, Value* queue, Value* tensor, u32 depth, u32 source) {
  mark("queue", {builder_.getInt32(indexOf(op)), builder_.CreatePtrToInt(queue, builder_.getInt64Ty()),
                 tensor != nullptr ? read(builder_, tensor, kLocalBuffer) : builder_.getInt64(0),
                 builder_.getInt32(depth), builder_.getInt32(source)});
}

void TensorMarker::mark(StringRef hook, ArrayRef<Value*> operands) { markHook(builder_, hook, operands); }

void markHook(IRBuilder<>& builder, StringRef hook, ArrayRef<Value*> operands) {
  callRuntime(builder, kMarkPrefix + hook, builder.getVoidTy(), operands);
}

StringRef hookMarkedBy(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  StringRef name = call != nullptr ? call->getCalledOperand()->getName() : "";
  return name.consume_front(kMarkPrefix) ? name : "";
}

}  // namespace npusan::pass
