// A source is parsed for the host and for each kind of core, and each parse meets the other side's functions.
// Those need not make sense there: the host lacks the library's device half, and address spaces mean nothing
// to host code.
#pragma once

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringSet.h>

namespace npusan::driver {

struct OtherSide {
  // Functions that had errors, and are left as declarations: their symbols, or the names of templates.
  llvm::StringSet<> dropped;
  // A call failed for a `void*` argument, which the vendor's compiler accepts in a launch.
  bool refusedVoidPointer = false;
};

// Hides the errors in the other side's function bodies. It must come before the code generator.
// A host parse also skips device bodies, if the invocation allows that, and leaves kernels empty.
std::unique_ptr<clang::ASTConsumer> ignoreOtherSide(clang::CompilerInstance& instance, bool parsingHost,
                                                    OtherSide& seen);

}  // namespace npusan::driver
