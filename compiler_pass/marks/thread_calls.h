// The calls that stand for what SIMT code does, from the prelude until that code is lowered.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "compiler_pass/ir/accesses.h"

namespace npusan::pass::thread_call {

// From the scalar unit: toolkit/include/npusan_simt/threads.h.
constexpr llvm::StringLiteral kLaunch = "__npusan_launch_threads";
// Each becomes the step of plugin/abi/threads.h whose name has "__npusan_step_" in place of this.
constexpr llvm::StringLiteral kStepPrefix = "__npusan_threads_";
// At the start of a pure SIMT kernel.
constexpr llvm::StringLiteral kGrid = "__npusan_launch_grid";
// It gives the site of the next instruction.
constexpr llvm::StringLiteral kSite = "__npusan_thread_site";
// A module has metadata of this name if any of its code starts threads.
constexpr llvm::StringLiteral kInModule = "npusan.threads";

inline llvm::StringRef calleeOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr ? callee->getName() : "";
}

inline bool startsThreads(const llvm::Instruction& instruction) {
  return calleeOf(instruction) == kLaunch || calleeOf(instruction) == kGrid;
}

// Into code that may have steps of its own.
bool isUninlinedCall(const llvm::Instruction& instruction);

// In thread code: whether the lanes of a warp come together for it.
bool isStep(llvm::Instruction& instruction);

}  // namespace npusan::pass::thread_call
