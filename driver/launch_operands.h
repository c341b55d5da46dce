// A launch is rewritten to `kernel(arguments), __npusan_launch(config)`, with no brackets: only the parser
// knows where the kernel's name begins. As the last arm of `?:`, the comma would part the two.
#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace npusan::driver {

// Moves each such __npusan_launch into the arm. It must see declarations before code is generated for them.
std::unique_ptr<clang::ASTConsumer> launchJoiner();

}  // namespace npusan::driver
