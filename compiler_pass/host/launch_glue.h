// How a host call reaches a kernel: the stub packs the arguments into a struct, and each core's
// entry unpacks them. The descriptor between them is model::Kernel in plugin/abi/abi.h.
#pragma once

#include <llvm/IR/Function.h>

#include "recorder/chip/hardware.h"

namespace npusan::pass {

struct ThreadTraits {
  bool any = false;
  std::optional<u32> staticUbBytes;  // if it has an array there
  u32 launchBounds = 0;              // of a pure SIMT kernel
};

struct KernelTraits {
  LaunchShape shape;
  Chip chip;
  bool instrumented;
  bool autoSync;
  bool dropsCache;
  u32 stackBytes;
  u32 reservedUbBytes;
  ThreadTraits threads;
};

inline llvm::StringRef suffixOf(CoreKind side) { return side == CoreKind::Cube ? ".aic" : ".aiv"; }

void addCoreEntry(llvm::Function& kernel, CoreKind side);
// For a kind of core from which conditional compilation has hidden the kernel.
void addIdleEntry(llvm::Function& kernel, CoreKind side);
bool isCoreEntry(const llvm::Function& function);

llvm::StructType* argumentsOf(const llvm::Function& kernel);
u64 argumentBytesOf(const llvm::Function& kernel);

// Returns the kernel's descriptor.
llvm::Constant* replaceWithLaunchStub(llvm::Function& kernel, const KernelTraits& traits);

}  // namespace npusan::pass
