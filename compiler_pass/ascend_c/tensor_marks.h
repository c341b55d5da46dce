// Marks that carry members of a tensor. Only this file knows how Ascend C lays its tensors out.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "recorder/records/tensors.h"

namespace npusan::pass {

// The name of its class, or an empty string.
llvm::StringRef tensorOfUnknownLayout(const llvm::Module& module);
bool isLocalTensor(const llvm::Type* type);

// The library leaves members undefined that the marks read, such as the size of a GlobalTensor.
void clearMarkedMembers(llvm::Function& constructor, bool global);
// Its page says that GlobalTensor::GetSize gives 0 if there is no size. On a chip it gives what the stack
// held.
void zeroUnsetSize(llvm::Function& getSize);

// Puts marks before an instruction, at the source location of a call.
class TensorMarker {
 public:
  TensorMarker(llvm::Instruction* before, const llvm::Instruction& call);
  // The same, with the callee as the top frame.
  static TensorMarker inside(const llvm::CallInst& call, llvm::Instruction* before);

  // The start of a LocalTensor that a call works on. Without a count it is one element.
  struct Extent {
    llvm::Value* tensor;
    llvm::Value* count;
    u64 elementBytes;
  };

  void operand(llvm::Value* tensor, bool global, Announcer by);
  // The address, with a tag that has its tensor.
  llvm::Value* pointer(llvm::Value* address, llvm::Value* tensor);
  void localOrigin(llvm::Value* tensor);
  void globalOrigin(llvm::Value* tensor, u64 elementBytes);
  void queue(QueueOp op, llvm::Value* queue, llvm::Value* tensor = nullptr, u32 depth = 0, u32 source = 0);
  // `whole` is null for a tensor that was cut from no other.
  void slice(llvm::Value* tensor, llvm::Value* whole, bool global);
  void buffer(llvm::Value* handle, u32 position, llvm::Value* address, llvm::Value* bytes);
  void scratch(llvm::Value* tensor);
  void scratch(llvm::Value* address, llvm::Value* count);

  void rule(Rule which, llvm::Value* value = nullptr, llvm::Value* limit = nullptr);
  void sizeGiven(llvm::Value* globalTensor);
  // The rule is `inPlace` if the two start together.
  void apart(Rule which, Rule inPlace, const Extent& one, const Extent& other);

 private:
  TensorMarker(llvm::Instruction* before, const llvm::DILocation* location);

  void mark(llvm::StringRef hook, llvm::ArrayRef<llvm::Value*> operands);
  void scratchBytes(llvm::Value* address, llvm::Value* bytes);
  llvm::Value* countOf(llvm::Value* globalTensor);
  llvm::Value* word(llvm::Value* number);

  llvm::IRBuilder<> builder_;
  bool first_ = true;
};

}  // namespace npusan::pass
