#pragma once

#include <llvm/IR/Function.h>

namespace npusan::pass {

// An object that is promoted to registers has no address, so a debugger could show no reference to it. Before
// that happens, this describes each reference to a local as a variable that lies where the local does.
void describeReferents(llvm::Function& function);

}  // namespace npusan::pass
