#include "driver/sides/other_side.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Mangle.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Sema/Sema.h>

#include "compiler_pass/ir/annotations.h"

using namespace llvm;

namespace npusan::driver {
namespace {

bool isAnnotated(const clang::FunctionDecl& function, StringRef annotation) {
  return any_of(function.specific_attrs<clang::AnnotateAttr>(),
                [annotation](const auto* attribute) { return attribute->getAnnotation() == annotation; });
}

bool runsOnDevice(const clang::FunctionDecl& function) {
  return isAnnotated(function, pass::annotation::kKernel) || isAnnotated(function, pass::annotation::kDevice);
}

bool runsOnHost(const clang::FunctionDecl& function) {
  return !runsOnDevice(function) || isAnnotated(function, pass::annotation::kHost);
}

// A lambda belongs to the side of the function around it.
clang::FunctionDecl* outermostFunction(clang::DeclContext* scope) {
  clang::FunctionDecl* outermost = nullptr;
  for (; scope != nullptr; scope = scope->getParent()) {
    if (auto* function = dyn_cast<clang::FunctionDecl>(scope)) outermost = function;
  }
  return outermost;
}

bool refusesVoidPointer(const clang::Diagnostic& note) {
  if (note.getID() != clang::diag::note_ovl_candidate_bad_conv_incomplete) return false;
  for (unsigned i = 0; i < note.getNumArgs(); ++i) {
    if (note.getArgKind(i) != clang::DiagnosticsEngine::ak_qualtype) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): a diagnostic holds a type in this way
    return clang::QualType::getFromOpaquePtr(reinterpret_cast<void*>(note.getRawArg(i)))->isVoidPointerType();
  }
  return false;
}

class ErrorFilter : public clang::DiagnosticConsumer {
 public:
  ErrorFilter(clang::CompilerInstance& instance, bool parsingHost, OtherSide& seen)
      : instance_(instance),
        next_(instance.getDiagnostics().takeClient()),
        parsingHost_(parsingHost),
        seen_(seen) {}

  SmallSetVector<clang::FunctionDecl*, 4> faulty;

 private:
  void EndSourceFile() override { next_->EndSourceFile(); }
  void finish() override { next_->finish(); }

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& diagnostic) override {
    seen_.refusedVoidPointer |= refusesVoidPointer(diagnostic);
    if (level != clang::DiagnosticsEngine::Note)
      hiding_ = level == clang::DiagnosticsEngine::Error && forgive(diagnostic.getID());
    if (hiding_) return;
    DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    next_->HandleDiagnostic(level, diagnostic);
  }

  bool forgive(unsigned id) {
    const bool ofPreprocessor = id >= clang::diag::DIAG_START_LEX && id < clang::diag::DIAG_START_PARSE;
    if (ofPreprocessor || !clang::DiagnosticIDs::isDefaultMappingAsError(id) || !instance_.hasSema())
      return false;
    clang::FunctionDecl* function = outermostFunction(instance_.getSema().CurContext);
    if (function == nullptr || (parsingHost_ ? runsOnHost(*function) : runsOnDevice(*function))) return false;
    faulty.insert(function);
    if (NumErrors == 0) {
      instance_.getDiagnostics().Reset(/*soft=*/true);
      instance_.getDiagnostics().setLastDiagnosticIgnored(false);
    }
    return true;
  }

  clang::CompilerInstance& instance_;
  std::unique_ptr<clang::DiagnosticConsumer> next_;
  bool parsingHost_;
  OtherSide& seen_;
  bool hiding_ = false;
};

class BodyRemover : public clang::ASTConsumer {
 public:
  BodyRemover(ErrorFilter& filter, OtherSide& seen) : filter_(filter), seen_(seen) {}

 private:
  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    clang::FunctionDecl* function = declaration->getAsFunction();
    if (function == nullptr || runsOnHost(*function)) return false;
    if (isAnnotated(*function, pass::annotation::kKernel)) skippedKernels_.push_back(function);
    return true;
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* instance = dyn_cast<clang::FunctionDecl>(declaration);
      if (instance != nullptr && instance->hasSkippedBody() &&
          isAnnotated(*instance, pass::annotation::kKernel))
        skippedKernels_.push_back(instance);
    }
    for (clang::FunctionDecl* kernel : std::exchange(skippedKernels_, {})) {
      const clang::SourceLocation where = kernel->getLocation();
      kernel->setHasSkippedBody(false);
      kernel->setBody(clang::CompoundStmt::Create(kernel->getASTContext(), {}, {}, where, where));
    }
    dropFinishedBodies();
    return true;
  }
  void HandleInlineFunctionDefinition(clang::FunctionDecl* /*function*/) override { dropFinishedBodies(); }
  void HandleInterestingDecl(clang::DeclGroupRef /*precompiled*/) override {}

  // No code can be generated from a body with errors.
  void dropFinishedBodies() {
    filter_.faulty.remove_if([this](clang::FunctionDecl* function) {
      if (function->willHaveBody() || !function->doesThisDeclarationHaveABody()) return false;
      function->setBody(nullptr);
      function->setHasSkippedBody();
      if (function->isTemplated()) {
        seen_.dropped.insert(function->getNameAsString());
        return true;
      }
      clang::ASTNameGenerator names(function->getASTContext());
      seen_.dropped.insert(names.getName(function));
      for (const std::string& name : names.getAllManglings(function)) seen_.dropped.insert(name);
      return true;
    });
  }

  ErrorFilter& filter_;
  OtherSide& seen_;
  std::vector<clang::FunctionDecl*> skippedKernels_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> ignoreOtherSide(clang::CompilerInstance& instance, bool parsingHost,
                                                    OtherSide& seen) {
  auto filter = std::make_unique<ErrorFilter>(instance, parsingHost, seen);
  auto remover = std::make_unique<BodyRemover>(*filter, seen);
  instance.getDiagnostics().setClient(filter.release());
  return remover;
}

}  // namespace npusan::driver
