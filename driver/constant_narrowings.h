#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace npusan::driver {

// Clang converts a constant to a shorter integer as it generates code. Where that loses bits, this keeps the
// conversion in the code, so that the passes see what was given.
std::unique_ptr<clang::ASTConsumer> constantNarrowingKeeper();

}  // namespace npusan::driver
