#include "driver/parse_action.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler_pass/ascend_c/expectations.h"
#include "compiler_pass/ascend_c/names.h"
#include "compiler_pass/ascend_c/tiling_key.h"
#include "driver/constant_narrowings.h"
#include "driver/launch_operands.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// In `#if`, the variable that stands for a missing key counts as 0 and leaves no trace in the code.
class TilingKeyWatcher : public clang::PPCallbacks {
 public:
  TilingKeyWatcher(clang::Preprocessor& preprocessor, std::vector<pass::Gap>& gaps)
      : preprocessor_(preprocessor), gaps_(gaps) {}

 private:
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (!preprocessor_.isParsingIfOrElifDirective() || !gaps_.empty() ||
        name.getIdentifierInfo()->getName() != pass::name::kTilingKeyMacro)
      return;
    const ArrayRef<clang::Token> body = definition.getMacroInfo()->tokens();
    if (body.size() != 1 || preprocessor_.getSpelling(body.front()) != pass::name::kTilingKeyVariable) return;
    const clang::PresumedLoc place = preprocessor_.getSourceManager().getPresumedLoc(name.getLocation());
    gaps_.push_back(
        pass::missingTilingKey((Twine(place.getFilename()) + ":" + Twine(place.getLine())).str()));
  }

  clang::Preprocessor& preprocessor_;
  std::vector<pass::Gap>& gaps_;
};

class TranslationUnit : public pass::ParsedSource {
 public:
  TranslationUnit(clang::CompilerInstance& instance, StringRef libraryRoot)
      : instance_(instance), libraryRoot_(libraryRoot) {}

  bool includes(StringRef header) const override {
    const clang::OptionalFileEntryRef file =
        instance_.getFileManager().getOptionalFileRef((libraryRoot_ + "/" + header).str());
    return file && instance_.getPreprocessor().alreadyIncluded(*file);
  }

  std::optional<Declaration> find(ArrayRef<StringRef> qualifiedName) const override {
    const clang::Decl* found = instance_.getASTContext().getTranslationUnitDecl();
    for (const StringRef name : qualifiedName) {
      const auto* scope = dyn_cast<clang::DeclContext>(found);
      found = scope != nullptr ? memberOf(*scope, name) : nullptr;
      if (found == nullptr) return std::nullopt;
    }
    if (const auto* enumerator = dyn_cast<clang::EnumConstantDecl>(found))
      return Declaration{.value = enumerator->getInitVal().getExtValue()};
    const auto* record = dyn_cast<clang::TagDecl>(found);
    return Declaration{.isClass = record != nullptr && record->isClass()};
  }

 private:
  // Of a class or its template, the definition.
  const clang::Decl* memberOf(const clang::DeclContext& scope, StringRef name) const {
    for (const clang::NamedDecl* member :
         scope.lookup(&instance_.getPreprocessor().getIdentifierTable().get(name))) {
      if (isa<clang::UsingDecl, clang::UsingShadowDecl>(member) ||
          !member->getDeclContext()->getRedeclContext()->Equals(&scope))
        continue;
      if (const auto* pattern = dyn_cast<clang::ClassTemplateDecl>(member))
        member = pattern->getTemplatedDecl();
      const auto* tag = dyn_cast<clang::TagDecl>(member);
      return tag != nullptr ? tag->getDefinition() : member;
    }
    return nullptr;
  }

  clang::CompilerInstance& instance_;
  StringRef libraryRoot_;
};

}  // namespace

void watchPreprocessor(clang::Preprocessor& preprocessor, const Dialect& dialect, Side side, Parse& result) {
  if (!side) return;
  preprocessor.addPPCallbacks(std::make_unique<TilingKeyWatcher>(preprocessor, result.gaps));
  watchMacroUse(preprocessor, dialect.target.chip, dialect.passes, result.macros);
}

std::vector<std::unique_ptr<clang::ASTConsumer>> dialectConsumers(clang::CompilerInstance& instance,
                                                                  const Dialect& dialect, Side side,
                                                                  bool strict, Parse& result) {
  // If Clang's mangler is the first to ask for this while a precompiled header is open, Clang makes it twice.
  instance.getASTContext().getBuiltinVaListDecl();
  std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
  if (!strict) consumers.push_back(ignoreOtherSide(instance, !side, result.otherSide));
  consumers.push_back(launchJoiner());
  if (dialect.passes.sanitize) consumers.push_back(constantNarrowingKeeper());
  return consumers;
}

bool ParseAction::BeginSourceFileAction(clang::CompilerInstance& instance) {
  watchPreprocessor(instance.getPreprocessor(), dialect_, side_, result_);
  if (side_ && dialect_.launch.wanted())
    handleLaunchPragma(instance, dialect_.launch, result_.kernelDeclarations);
  return EmitLLVMOnlyAction::BeginSourceFileAction(instance);
}

std::unique_ptr<clang::ASTConsumer> ParseAction::CreateASTConsumer(clang::CompilerInstance& instance,
                                                                   StringRef file) {
  auto consumers = dialectConsumers(instance, dialect_, side_, strict_, result_);
  consumers.push_back(EmitLLVMOnlyAction::CreateASTConsumer(instance, file));
  if (!consumers.back()) return nullptr;
  return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
}

// Any earlier, a precompiled header would replace these lines.
void ParseAction::ExecuteAction() {
  clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
  preprocessor.setPredefines(preprocessor.getPredefines() + preamble_.str());
  EmitLLVMOnlyAction::ExecuteAction();
}

void ParseAction::EndSourceFileAction() {
  clang::CompilerInstance& instance = getCompilerInstance();
  if (side_ && dialect_.passes.sanitize && !dialect_.libraryRoot.empty() && instance.hasASTContext()) {
    const TranslationUnit unit(instance, dialect_.libraryRoot);
    if (std::optional<pass::Gap> miss = pass::firstMissingName(unit, side_ == CoreKind::Cube))
      result_.gaps.push_back(std::move(*miss));
  }
  EmitLLVMOnlyAction::EndSourceFileAction();
}

}  // namespace npusan::driver
