#include "compiler_pass/ascend_c/tensor_marks.h"

#include <llvm/IR/DebugInfoMetadata.h>

#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/marks/marks.h"

using namespace llvm;

namespace npusan::pass {
namespace {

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

// Stands in the count of a GlobalTensor that has not been given one.
constexpr u64 kNoCount = ~u64{0} >> 1U;

Value* placeOfMember(IRBuilder<>& builder, Value* tensor, Member member) {
  return builder.CreateConstGEP1_32(builder.getInt8Ty(), tensor, member.offset);
}

Value* readAs(IRBuilder<>& builder, llvm::Type* type, Value* tensor, Member member) {
  LoadInst* load = builder.CreateLoad(type, placeOfMember(builder, tensor, member));
  load->setNoSanitizeMetadata();
  return load;
}

Value* read(IRBuilder<>& builder, Value* tensor, Member member) {
  return builder.CreateZExt(readAs(builder, builder.getIntNTy(member.bits), tensor, member),
                            builder.getIntNTy(std::max(member.bits, 32U)));
}

Value* zeroIfNoCount(IRBuilder<>& builder, Value* count) {
  return builder.CreateSelect(builder.CreateICmpEQ(count, builder.getInt64(kNoCount)), builder.getInt64(0),
                              count);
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
  if (!global) return;
  builder
      .CreateStore(builder.getInt64(kNoCount), placeOfMember(builder, constructor.getArg(0), kGlobalCount))
      ->setNoSanitizeMetadata();
}

void zeroUnsetSize(Function& getSize) {
  for (BasicBlock& block : getSize) {
    auto* end = dyn_cast<ReturnInst>(block.getTerminator());
    if (end == nullptr || !getSize.getReturnType()->isIntegerTy(64)) continue;
    IRBuilder<> builder(end);
    end->setOperand(0, zeroIfNoCount(builder, end->getReturnValue()));
  }
}

TensorMarker::TensorMarker(Instruction* before, const Instruction& call)
    : TensorMarker(before, call.getDebugLoc().get()) {}

TensorMarker::TensorMarker(Instruction* before, const DILocation* location) : builder_(before) {
  builder_.SetCurrentDebugLocation(location);
}

TensorMarker TensorMarker::inside(const CallInst& call, Instruction* before) {
  DISubprogram* callee = call.getCalledFunction()->getSubprogram();
  return {before, DILocation::get(call.getContext(), callee->getLine(), 0, callee, call.getDebugLoc())};
}

void TensorMarker::operand(Value* tensor, bool global, Announcer by) {
  const auto member = [&](Member which) { return read(builder_, tensor, which); };
  Value* first = builder_.getInt32(std::exchange(first_, false) ? 1 : 0);
  Value* announcer = builder_.getInt32(indexOf(by));
  Value* offset = builder_.getInt64(0);  // until tieSlicesToTensors
  if (global)
    return mark("global_tensor", {first, announcer, member(kGlobalAddress), countOf(tensor), offset});
  mark("local_tensor", {first, announcer, member(kLocalPosition), member(kLocalAddress), member(kLocalBytes),
                        member(kLocalBuffer), offset});
}

Value* TensorMarker::pointer(Value* address, Value* tensor) {
  const auto member = [&](Member which) { return read(builder_, tensor, which); };
  return addTag(
      builder_, Tag::Pointer, address->getType(),
      {address, builder_.getInt32(0), builder_.getInt32(indexOf(Announcer::Pointer)), member(kLocalPosition),
       member(kLocalAddress), member(kLocalBytes), member(kLocalBuffer), builder_.getInt64(0)});
}

void TensorMarker::localOrigin(Value* tensor) {
  mark("local_origin", {read(builder_, tensor, kLocalPosition), read(builder_, tensor, kLocalAddress),
                        read(builder_, tensor, kLocalBytes), read(builder_, tensor, kLocalBuffer)});
}

void TensorMarker::globalOrigin(Value* tensor, u64 elementBytes) {
  mark("global_origin",
       {read(builder_, tensor, kGlobalAddress), countOf(tensor), builder_.getInt64(elementBytes)});
}

void TensorMarker::queue(QueueOp op, Value* queue, Value* tensor, u32 depth, u32 source) {
  mark("queue", {builder_.getInt32(indexOf(op)), builder_.CreatePtrToInt(queue, builder_.getInt64Ty()),
                 tensor != nullptr ? read(builder_, tensor, kLocalBuffer) : builder_.getInt64(0),
                 builder_.getInt32(depth), builder_.getInt32(source)});
}

void TensorMarker::slice(Value* tensor, Value* whole, bool global) {
  const Member member = global ? kGlobalAddress : kLocalAddress;
  llvm::Type* type = global ? cast<llvm::Type>(builder_.getPtrTy()) : builder_.getInt32Ty();
  SmallVector<Value*, 2> addresses = {readAs(builder_, type, tensor, member)};
  if (whole != nullptr) addresses.push_back(readAs(builder_, type, whole, member));
  Value* tagged = addTag(builder_, Tag::Slice, type, addresses);
  builder_.CreateStore(tagged, placeOfMember(builder_, tensor, member))->setNoSanitizeMetadata();
}

void TensorMarker::buffer(Value* handle, u32 position, Value* address, Value* bytes) {
  mark("buffer", {builder_.CreatePtrToInt(handle, builder_.getInt64Ty()), builder_.getInt32(position),
                  word(address), word(bytes)});
}

void TensorMarker::scratch(Value* tensor) {
  Value* address = read(builder_, tensor, kLocalAddress);
  scratchBytes(address, read(builder_, tensor, kLocalBytes));
}

// No call keeps elements of more than 4 bytes there.
void TensorMarker::scratch(Value* address, Value* count) {
  scratchBytes(address, builder_.CreateShl(count, 2));
}

void TensorMarker::scratchBytes(Value* address, Value* bytes) {
  mark("scratch", {word(address), word(bytes)});
}

void TensorMarker::rule(Rule which, Value* value, Value* limit) {
  mark("rule", {builder_.getInt32(indexOf(which)), word(value), word(limit)});
}

void TensorMarker::sizeGiven(Value* globalTensor) {
  rule(Rule::SizeGiven,
       builder_.CreateICmpEQ(read(builder_, globalTensor, kGlobalCount), builder_.getInt64(kNoCount)));
}

void TensorMarker::apart(Rule which, Rule inPlace, const Extent& one, const Extent& other) {
  const auto rangeOf = [this](const Extent& extent) {
    Value* begin = word(read(builder_, extent.tensor, kLocalAddress));
    Value* count = extent.count != nullptr ? word(extent.count) : builder_.getInt64(1);
    return std::pair(
        begin, builder_.CreateAdd(begin, builder_.CreateMul(count, builder_.getInt64(extent.elementBytes))));
  };
  const auto [begin, end] = rangeOf(one);
  const auto [otherBegin, otherEnd] = rangeOf(other);
  Value* together = builder_.CreateICmpEQ(begin, otherBegin);
  mark("rule", {builder_.CreateSelect(together, builder_.getInt32(indexOf(inPlace)),
                                      builder_.getInt32(indexOf(which))),
                builder_.CreateBinaryIntrinsic(Intrinsic::umin, end, otherEnd),
                builder_.CreateBinaryIntrinsic(Intrinsic::umax, begin, otherBegin)});
}

void TensorMarker::mark(StringRef hook, ArrayRef<Value*> operands) { addMark(builder_, hook, operands); }

Value* TensorMarker::countOf(Value* globalTensor) {
  return zeroIfNoCount(builder_, read(builder_, globalTensor, kGlobalCount));
}

Value* TensorMarker::word(Value* number) {
  return number != nullptr ? builder_.CreateZExt(number, builder_.getInt64Ty()) : builder_.getInt64(0);
}

}  // namespace npusan::pass
