// Parses a source file for one side, and notes what only the front end can see.
#pragma once

#include <clang/CodeGen/CodeGenAction.h>

#include "compiler_pass/ir/gaps.h"
#include "driver/compile.h"
#include "driver/sides/other_side.h"
#include "driver/sides/side_macros.h"

namespace npusan::driver {

struct Parse {
  std::unique_ptr<llvm::Module> module;  // null after an error
  std::string messages;                  // Clang's, not yet shown
  unsigned warnings = 0;                 // among those of a precompiled header
  std::vector<pass::Gap> gaps;           // these hold for every kernel of the file
  std::string kernelDeclarations;        // only where launch functions are made
  MacroUse macros;
  OtherSide otherSide;
};

// What every parse does, whether it generates code or a precompiled header. The consumers go before that
// generator. A strict parse hides no error.
void watchPreprocessor(clang::Preprocessor& preprocessor, const Dialect& dialect, Side side, Parse& result);
std::vector<std::unique_ptr<clang::ASTConsumer>> dialectConsumers(clang::CompilerInstance& instance,
                                                                  const Dialect& dialect, Side side,
                                                                  bool strict, Parse& result);

// The invocation must keep the AST until the end. The preamble is read just before the source.
class ParseAction : public clang::EmitLLVMOnlyAction {
 public:
  ParseAction(llvm::LLVMContext& context, const Dialect& dialect, Side side, bool strict,
              llvm::StringRef preamble, Parse& result)
      : EmitLLVMOnlyAction(&context),
        dialect_(dialect),
        side_(side),
        strict_(strict),
        preamble_(preamble),
        result_(result) {}

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& instance) override;
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        llvm::StringRef file) override;
  void ExecuteAction() override;
  void EndSourceFileAction() override;

  const Dialect& dialect_;
  Side side_;
  bool strict_;
  llvm::StringRef preamble_;
  Parse& result_;
};

}  // namespace npusan::driver
