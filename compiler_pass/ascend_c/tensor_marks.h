// A mark is a call that carries members of a tensor through inlining, and then becomes a compiler hook.
// Only this file knows how Ascend C lays its tensors out.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "recorder/records/tensors.h"

namespace npusan::pass {

// The name of its class, or an empty string.
llvm::StringRef tensorOfUnknownLayout(const llvm::Module& module);
bool isLocalTensor(const llvm::Type* type);

// The library leaves members undefined that the marks read, such as the size of a GlobalTensor.
void clearMarkedMembers(llvm::Function& constructor, bool global);

// Puts marks before an instruction, at the source location of a call.
class TensorMarker {
 public:
  TensorMarker(llvm::Instruction* before, const llvm::Instruction& call);

  void operand(llvm::Value* tensor, bool global, Announcer by);
  void localOrigin(llvm::Value* tensor);
  void globalOrigin(llvm::Value* tensor, u64 elementBytes);
  void queue(QueueOp op, llvm::Value* queue, llvm::Value* tensor = nullptr, u32 depth = 0, u32 source = 0);

 private:
  void mark(llvm::StringRef hook, llvm::ArrayRef<llvm::Value*> operands);

  llvm::IRBuilder<> builder_;
  bool first_ = true;
};

void markHook(llvm::IRBuilder<>& builder, llvm::StringRef hook, llvm::ArrayRef<llvm::Value*> operands);

// The compiler hook that this instruction stands for, or an empty string. It has the hook's operands.
llvm::StringRef hookMarkedBy(const llvm::Instruction& instruction);

}  // namespace npusan::pass
