#include "compiler_pass/lower/static_buffers.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ReplaceConstant.h>

#include <array>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"

using namespace llvm;

namespace npusan::pass {
namespace {

class Layout {
 public:
  Constant* place(const GlobalVariable& array) {
    const auto space = static_cast<Space>(array.getAddressSpace());
    const u64 unit = space == Space::UB || space == Space::L1 ? kBlockBytes : 2 * kFractalBytes;
    const u64 offset = roundUp(ends_[indexOf(space)], std::max(unit, array.getAlign().valueOrOne().value()));
    if (!array.isDeclaration())
      ends_[indexOf(space)] = offset + array.getDataLayout().getTypeAllocSize(array.getValueType());
    return ConstantExpr::getIntToPtr(ConstantInt::get(llvm::Type::getInt64Ty(array.getContext()), offset),
                                     array.getType());
  }

 private:
  std::array<u64, kEnumSize<Space>> ends_{};
};

const Function* functionOf(const User* user) {
  const auto* instruction = dyn_cast<Instruction>(user);
  return instruction != nullptr ? instruction->getFunction() : nullptr;
}

}  // namespace

void placeStaticBuffers(Module& module) {
  SmallVector<GlobalVariable*> arrays;
  for (const bool external : {false, true}) {
    for (GlobalVariable& variable : module.globals()) {
      if (isOnChip(variable.getAddressSpace()) && variable.isDeclaration() == external)
        arrays.push_back(&variable);
    }
  }
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(arrays.begin(), arrays.end()));

  // An array that a function outside the kernels uses must have one offset in all of them.
  Layout common;
  for (GlobalVariable* array : arrays) {
    const auto inKernel = [](const User* user) {
      return functionOf(user) != nullptr && isKernel(*functionOf(user));
    };
    if (!all_of(array->users(), inKernel)) array->replaceAllUsesWith(common.place(*array));
  }
  for (const Function& kernel : make_filter_range(module, isKernel)) {
    Layout layout = common;
    for (GlobalVariable* array : arrays) {
      const auto here = [&kernel](const Use& use) { return functionOf(use.getUser()) == &kernel; };
      if (any_of(array->uses(), here)) array->replaceUsesWithIf(layout.place(*array), here);
    }
  }
  for (GlobalVariable* array : arrays) array->eraseFromParent();
}

}  // namespace npusan::pass
