#include "compiler_pass/lower/static_buffers.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ReplaceConstant.h>

#include <array>

#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/runtime_call.h"
#include "compiler_pass/threads/thread_code.h"
#include "recorder/records/threads.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kStaticUbBytes = "npusan.static_ub_bytes";

u64 baseOf(const GlobalVariable& array) { return hasGenericAddress(array) ? kGenericUb : 0; }

bool isDynamicUb(const GlobalVariable& array) {
  return array.isDeclaration() && array.getAddressSpace() == indexOf(Space::UB);
}

class Layout {
 public:
  Constant* place(const GlobalVariable& array) {
    const auto space = static_cast<Space>(array.getAddressSpace());
    const bool packed = hasGenericAddress(array) && !array.isDeclaration();
    const u64 unit = packed ? 1 : space == Space::UB || space == Space::L1 ? kBlockBytes : 2 * kFractalBytes;
    u64& end = ends_[indexOf(space)];
    const u64 offset = roundUp(end, std::max(unit, array.getAlign().valueOrOne().value()));
    end = offset + (array.isDeclaration() ? 0 : array.getDataLayout().getTypeAllocSize(array.getValueType()));
    if (space == Space::UB) ubBytes_ = roundUp(end, packed ? 1 : kBlockBytes);
    return ConstantExpr::getIntToPtr(
        ConstantInt::get(llvm::Type::getInt64Ty(array.getContext()), baseOf(array) + offset),
        array.getType());
  }

  // Nothing if no array lies there.
  std::optional<u64> ubBytes() const { return ubBytes_; }

 private:
  std::array<u64, kEnumSize<Space>> ends_{};
  std::optional<u64> ubBytes_;
};

const Function* functionOf(const User* user) {
  const auto* instruction = dyn_cast<Instruction>(user);
  return instruction != nullptr ? instruction->getFunction() : nullptr;
}

// For each function that only one kernel can reach, that kernel.
DenseMap<const Function*, const Function*> soleKernelsOf(Module& module) {
  DenseMap<const Function*, const Function*> kernels;
  for (Function& kernel : make_filter_range(module, isKernel)) {
    kernels[&kernel] = &kernel;
    if (!hasThreads(kernel)) continue;
    for (const Function* reached : functionsReachedFrom(kernel)) {
      if (!reached->hasLocalLinkage() || isKernel(*reached)) continue;
      if (const auto [known, added] = kernels.try_emplace(reached, &kernel); !added) known->second = nullptr;
    }
  }
  return kernels;
}

// Where dynamic memory begins differs from kernel to kernel.
void askForDynamicUb(Use& use, const GlobalVariable& array) {
  IRBuilder<> builder(
      &*cast<Instruction>(use.getUser())->getFunction()->getEntryBlock().getFirstInsertionPt());
  Value* offset = callRuntime(builder, "__npusan_model_dynamic_ub", builder.getInt64Ty(), {});
  use.set(
      builder.CreateIntToPtr(builder.CreateAdd(offset, builder.getInt64(baseOf(array))), array.getType()));
}

}  // namespace

std::optional<u32> staticUbBytesOf(const Function& kernel) {
  if (!kernel.hasFnAttribute(kStaticUbBytes)) return std::nullopt;
  return kernel.getFnAttributeAsParsedInteger(kStaticUbBytes);
}

void placeStaticBuffers(Module& module) {
  SmallVector<GlobalVariable*> arrays;
  for (const bool external : {false, true}) {
    for (GlobalVariable& variable : module.globals()) {
      if (isOnChip(variable.getAddressSpace()) && variable.isDeclaration() == external)
        arrays.push_back(&variable);
    }
  }
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(arrays.begin(), arrays.end()));

  // An array in a function that kernels share must have one offset in all of them.
  const DenseMap<const Function*, const Function*> soleKernels = soleKernelsOf(module);
  const auto kernelOf = [&soleKernels](const Use& use) {
    return soleKernels.lookup(functionOf(use.getUser()));
  };
  Layout common;
  bool sharesDynamicUb = false;
  for (GlobalVariable* array : arrays) {
    for (Use& use : make_early_inc_range(array->uses())) {
      if (!isDynamicUb(*array) || kernelOf(use) != nullptr || functionOf(use.getUser()) == nullptr) continue;
      askForDynamicUb(use, *array);
      sharesDynamicUb = true;
    }
    if (!all_of(array->uses(), kernelOf)) array->replaceAllUsesWith(common.place(*array));
  }
  for (Function& kernel : make_filter_range(module, isKernel)) {
    Layout layout = common;
    for (GlobalVariable* array : arrays) {
      const auto here = [&](const Use& use) { return kernelOf(use) == &kernel; };
      if (any_of(array->uses(), here)) array->replaceUsesWithIf(layout.place(*array), here);
    }
    const u64 bytes = roundUp(layout.ubBytes().value_or(0), sharesDynamicUb ? kBlockBytes : 1);
    if (layout.ubBytes() || sharesDynamicUb)
      kernel.addFnAttr(kStaticUbBytes, std::to_string(std::min<u64>(bytes, ~0U)));
  }
  for (GlobalVariable* array : arrays) array->eraseFromParent();
}

}  // namespace npusan::pass
