// Parses a source file for one kind of core, and notes what only the front end can see.
#pragma once

#include <clang/CodeGen/CodeGenAction.h>

#include "compiler_pass/ir/gaps.h"
#include "driver/compile.h"

namespace npusan::driver {

// The invocation must keep the AST until the end.
class ParseAction : public clang::EmitLLVMOnlyAction {
 public:
  ParseAction(llvm::LLVMContext& context, const Dialect& dialect, CoreKind side)
      : EmitLLVMOnlyAction(&context), dialect_(dialect), side_(side) {}

  // These hold for every kernel of the file.
  std::vector<pass::Gap> gaps;

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& instance) override;
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef file) override;
  void EndSourceFileAction() override;

  const Dialect& dialect_;
  CoreKind side_;
};

}  // namespace npusan::driver
