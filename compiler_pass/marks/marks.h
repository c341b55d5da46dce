// Calls that carry what a library's types say through inlining. No library's names appear in them.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace npusan::pass {

// A mark becomes the compiler hook of that name, with the same operands.
llvm::CallInst* addMark(llvm::IRBuilder<>& builder, llvm::StringRef hook,
                        llvm::ArrayRef<llvm::Value*> operands);
// The hook that this instruction stands for, or an empty string.
llvm::StringRef hookMarkedBy(const llvm::Instruction& instruction);
llvm::SmallVector<llvm::CallInst*> marksOf(llvm::Module& module, llvm::StringRef hook);

// A tag passes its first operand on, so that after inlining a value shows where it came from.
enum class Tag : uint8_t {
  Tile,       // a tile's pointer; also has its size in bytes
  Slice,      // a tensor's address; also has that of the tensor that it was cut from, if any
  Narrowing,  // converts an integer to a shorter one
  Pointer,    // an address from a tensor; also has the operands of a mark for that tensor
};

llvm::CallInst* addTag(llvm::IRBuilder<>& builder, Tag kind, llvm::Type* result,
                       llvm::ArrayRef<llvm::Value*> operands);
// Null unless the value is a tag of that kind.
llvm::CallInst* asTag(llvm::Value* value, Tag kind);
llvm::SmallVector<llvm::CallInst*> tagsOf(llvm::Module& module, Tag kind);
void removeTags(llvm::Module& module, Tag kind);

}  // namespace npusan::pass
