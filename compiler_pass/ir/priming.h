// In `v = read(flag); while (!v) v = read(flag);` the first read polls just as the second does.
#pragma once

#include "compiler_pass/ir/loop_dependences.h"

namespace npusan::pass {

// The reads before the loop that give its test a first value, from the place that `poll` reads.
// `decisive` holds the steps of the loop that its test is computed from.
llvm::SmallVector<llvm::Instruction*, 1> readsPriming(const llvm::Loop& loop, const llvm::Instruction& poll,
                                                      const LoopDependences::Steps& decisive);

}  // namespace npusan::pass
