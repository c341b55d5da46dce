// The few pieces of CCE syntax that Clang cannot be taught by macros. Rewrites keep every line
// number, and the columns of a launch's arguments.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler_pass/ir/growth.h"

namespace npusan::driver {

// Nothing if the source needs no change.
//   kernel<<<config>>>(arguments)   kernel(arguments) __npusan_then_launch(config)
//   __ubuf__ T array[N];            static __ubuf__ T array[N];
//   [aicore]                        __aicore__
std::optional<std::string> rewriteSource(llvm::StringRef source);

// Where that makes the source longer or shorter, in order.
std::vector<pass::Growth> growthsOf(llvm::StringRef source);

}  // namespace npusan::driver
