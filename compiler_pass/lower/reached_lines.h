#pragma once

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// Gives each line of the user's device code a {file, line, reached} entry in the section npusan_lines, and
// sets its flag where the line runs. This comes last, so that no other pass takes the stores for the
// kernel's.
void markReachedLines(llvm::Module& module, const Options& options);

}  // namespace npusan::pass
