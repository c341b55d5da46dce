// Marks inside Ascend C, where it hands out buffers, event ids and scratch space. Its own checks of these
// exist only in its builds for the CPU.
#pragma once

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// Before inlining, and while values have Clang's names: members are known by those, whatever their layout.
void markLibraryResources(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
