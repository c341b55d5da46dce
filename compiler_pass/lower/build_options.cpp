#include "compiler_pass/lower/build_options.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/marks/marks.h"
#include "compiler_pass/marks/thread_calls.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// A smaller one may dissolve into registers once its loops are unrolled.
constexpr u64 kSmallestSureLocal = 2048;
// A thread has at most 128 registers of 4 bytes.
constexpr u64 kSmallestSureLocalOfThread = 512;

struct LocalUses {
  u64 bytes;
  Instruction* first;
  size_t firstPlace;
  size_t lastPlace = 0;
  bool read = false;
  bool written = false;  // otherwise it can be a table in the program's constants
  bool indexed = false;  // by a value that is known only at run time

  bool staysOnStack() const { return read && written && indexed; }
};

bool copiesConstant(const Instruction& instruction) {
  const auto* copy = dyn_cast<MemTransferInst>(&instruction);
  return copy != nullptr && isa<GlobalVariable>(getUnderlyingObject(copy->getSource()));
}

// Blocks lie in the order of the source, so locals whose uses interleave are in scope together.
MapVector<const AllocaInst*, LocalUses> largeLocalsOf(Function& function) {
  const DataLayout& layout = function.getDataLayout();
  const u64 smallest = isThreadCode(function) ? kSmallestSureLocalOfThread : kSmallestSureLocal;
  MapVector<const AllocaInst*, LocalUses> locals;
  const auto sizeOf = [&layout](const AllocaInst& local) -> u64 {
    return local.getAllocationSize(layout).value_or(TypeSize::getZero());
  };
  if (none_of(function.getEntryBlock(), [&](const Instruction& instruction) {
        return isa<AllocaInst>(instruction) && sizeOf(cast<AllocaInst>(instruction)) >= smallest;
      }))
    return locals;
  size_t place = 0;
  for (Instruction& instruction : instructions(function)) {
    ++place;
    for (const MemoryAccess& access : accessesOf(instruction)) {
      const auto* local = dyn_cast<AllocaInst>(getUnderlyingObject(*access.pointer, 0));
      if (local == nullptr || sizeOf(*local) < smallest) continue;
      LocalUses& uses = locals.insert({local, {sizeOf(*local), &instruction, place}}).first->second;
      uses.lastPlace = place;
      uses.read |= !access.writes();
      uses.written |= access.writes() && !copiesConstant(instruction);
      uses.indexed |= (*access.pointer)->stripInBoundsConstantOffsets() != local;
    }
  }
  locals.remove_if([](const auto& local) { return !local.second.staysOnStack(); });
  return locals;
}

std::string dcciSymbol() {
  const auto dcci = find_if(table::overloads(), [](const table::Overload& overload) {
    return overload.row->name == "dcci" && overload.parameters.size() == 2 &&
           overload.variant.spaces[0] == Space::GM;
  });
  return std::string(table::kIntrinsicPrefix) + dcci->label;
}

}  // namespace

void markDeepStacks(Module& module, u64 bytes) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    const MapVector<const AllocaInst*, LocalUses> locals = largeLocalsOf(function);
    for (const LocalUses& newest : make_second_range(locals)) {
      u64 depth = 0;
      for (const LocalUses& other : make_second_range(locals)) {
        if (other.firstPlace <= newest.firstPlace && newest.firstPlace <= other.lastPlace)
          depth += other.bytes;
      }
      IRBuilder<> builder(newest.first);
      if (isThreadCode(function)) {
        callRuntime(builder, thread_call::kStepPrefix + "stack", builder.getVoidTy(),
                    builder.getInt64(depth));
      } else if (depth > bytes) {
        addMark(builder, "stack_depth", builder.getInt64(depth));
      }
    }
  }
}

void maintainDataCache(Module& module) {
  const std::string dcci = dcciSymbol();
  for (Function& function : make_filter_range(module, std::not_fn(isThreadCode))) {
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function)))) {
      for (const MemoryAccess& access : accessesOf(*instruction)) {
        if (access.space != Space::GM || access.op == ScalarOp::Atomic) continue;
        IRBuilder<> builder(instruction);
        const bool entireCache = access.op != ScalarOp::Load && access.op != ScalarOp::Store;
        const SmallVector<Value*> operands = {*access.pointer, builder.getInt64(entireCache ? 1 : 0)};
        callRuntime(builder, dcci, builder.getVoidTy(), operands);
        if (!access.writes()) continue;
        builder.SetInsertPoint(instruction->getNextNode());
        builder.SetCurrentDebugLocation(instruction->getDebugLoc());
        callRuntime(builder, dcci, builder.getVoidTy(), operands);
      }
    }
  }
}

}  // namespace npusan::pass
