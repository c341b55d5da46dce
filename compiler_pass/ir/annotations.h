// What the prelude's attributes say about a function or variable.
#pragma once

#include <llvm/IR/Module.h>

#include <optional>

#include "recorder/chip/hardware.h"

namespace npusan::pass {

namespace annotation {
constexpr llvm::StringLiteral kKernel = "npusan.kernel";
constexpr llvm::StringLiteral kDevice = "npusan.device";
constexpr llvm::StringLiteral kHost = "npusan.host";
constexpr llvm::StringLiteral kThread = "npusan.thread";
constexpr llvm::StringLiteral kLaunchBounds = "npusan.launch_bounds";
}  // namespace annotation

// Turns llvm.global.annotations, which keeps everything it names alive, into the facts below.
void adoptAnnotations(llvm::Module& module);

bool isKernel(const llvm::Function& function);
bool isDeviceFunction(const llvm::Function& function);          // __aicore__
bool isExportedDeviceFunction(const llvm::Function& function);  // and another file may call it
bool isVectorFunction(const llvm::Function& function);          // __simd_vf__
bool isUnchecked(const llvm::Function& function);               // no_sanitize
bool isInBatchMode(const llvm::Function& kernel);               // __schedmode__(1)
bool isThreadCode(const llvm::Function& function);              // SIMT threads run it
bool isPerCore(const llvm::GlobalVariable& variable);           // __BLOCK_LOCAL__

// The cores of one block, if the kernel's source states them. `blocks` is left at 0.
std::optional<LaunchShape> declaredShape(const llvm::Function& kernel);

}  // namespace npusan::pass
