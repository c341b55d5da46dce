// The vendor's build compiles a kernel once for each tiling key. A build that gives none leaves a variable
// that is always 0, so the code for every other key goes unchecked.
#pragma once

#include "compiler_pass/ir/gaps.h"
#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// `place` is such as "add.cpp:12".
Gap missingTilingKey(llvm::StringRef place);

// For the host's side. Every file that includes the library defines the variable, and they must still link.
void shareTilingKey(llvm::Module& module);

// For a device side, while it still has the host's code. Each read of the variable is a gap, unless the
// source itself assigns to it.
void watchTilingKey(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
