// Where in a flattened function an unset value can get to, through registers and through the variables that
// have stayed in memory. In most kernels that is few places, and only those need code to follow it.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "recorder/base/reflection.h"

namespace npusan::pass {

// A load, store, memset or one end of a memcpy, whose address is plainly in a variable.
struct SlotAccess {
  llvm::Instruction* instruction;
  llvm::Value* pointer;
  i64 begin;  // of the bytes that it may touch
  i64 end;
  bool exact;            // and it touches them all
  bool reached = false;  // by an unset value

  bool meets(const SlotAccess& other) const { return begin < other.end && other.begin < end; }
};

struct Slot {
  std::vector<SlotAccess> reads;
  std::vector<SlotAccess> writes;
  bool escapes = false;  // so it may have other writes
};

class UnsetReach {
 public:
  UnsetReach(llvm::ArrayRef<llvm::Instruction*> markers, const llvm::DominatorTree& dominators);

  llvm::SetVector<llvm::Value*> values;
  llvm::MapVector<llvm::AllocaInst*, Slot> slots;  // that one is written to

 private:
  void follow(llvm::Use& use);
  void write(llvm::Instruction& instruction, llvm::Value* pointer);

  const llvm::DominatorTree* dominators_;
  llvm::SmallVector<llvm::MemTransferInst*> copies_;  // that have yet to be followed
};

}  // namespace npusan::pass
