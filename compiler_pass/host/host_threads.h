// Tells the runtime where host code starts a thread, and where it may synchronise with another.
#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

void markHostSynchronisation(llvm::Module& module);

}  // namespace npusan::pass
