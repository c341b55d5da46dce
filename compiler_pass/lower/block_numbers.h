#pragma once

#include <llvm/IR/Module.h>

namespace npusan::pass {

// The dialect's variables block_idx and block_num become locals, read from the core that runs the function.
void lowerBlockNumbers(llvm::Module& module);

}  // namespace npusan::pass
