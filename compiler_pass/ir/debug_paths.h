// Applies Options::prefixMap, as Clang would have.
#pragma once

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

std::string mappedPath(llvm::StringRef path, const Options& options);

// To every file in the module's debug information.
void mapDebugPaths(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
