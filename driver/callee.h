// Where the expression that names a launch's kernel begins.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>

#include "driver/tokens.h"

namespace npusan::driver {

// `open` is the launch's <<<. Nothing if the callee is not written before it: a directive parts the two, or a
// macro holds the rest of the launch alone.
std::optional<size_t> startOfCallee(llvm::ArrayRef<Token> tokens, size_t open);

}  // namespace npusan::driver
