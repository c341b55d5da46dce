#include "driver/library/library_scan.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/library/quiet_run.h"

using namespace llvm;

namespace npusan::driver {
namespace {

constexpr const char* kIncludesLibrary = "#include <kernel_operator.h>\n";

// The source will define the macro again.
std::string includingMatmul(bool cubeOnly) {
  return fmt::format(
      fmt::runtime(cubeOnly ? "{0}#define {2}\n#include <{1}>\n#undef {2}\n" : "{0}#include <{1}>\n"),
      kIncludesLibrary, pass::file::kMatmulAlias.str(), pass::file::kCubeOnlyMacro.str());
}

// The library itself is skipped. The Matmul API counts only if it follows at once, since anything
// else in between might depend on the library's macros. Only kCubeOnlyMacro may be defined there.
class IncludeWatcher : public clang::PPCallbacks {
 public:
  IncludeWatcher(clang::Preprocessor& preprocessor, StringRef libraryHeader, LibraryUse& use)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        libraryHeader_(libraryHeader),
        use_(use) {}

  void watch() {
    for (clang::Token token; preprocessor_.Lex(token), !reached_ && token.isNot(clang::tok::eof);)
      braces_ += token.is(clang::tok::l_brace) ? 1 : token.is(clang::tok::r_brace) ? -1 : 0;
  }

 private:
  using Location = clang::SourceLocation;

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, clang::FileID /*previous*/,
                        Location /*where*/) override {
    const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
    if (reason != LexedFileChangeReason::EnterFile || !entry) return;
    const StringRef path = entry->getName();
    const std::string matmul = std::exchange(matmul_, "");
    if (!matmul.empty() && clang::SrcMgr::isSystem(kind) &&
        path.ends_with(("/" + pass::file::kMatmulAlias).str())) {
      use_.headers.insert(use_.headers.begin(), matmul);
      notePosition(file);
    } else if (!reached_ && path.ends_with(sys::path::filename(libraryHeader_)) &&
               sys::fs::equivalent(path, libraryHeader_)) {
      reached_ = true;
      if (braces_ == 0 && !preprocessor_.getDiagnostics().hasErrorOccurred()) {
        use_.headers = {kIncludesLibrary};
        matmul_ = includingMatmul(false);
        notePosition(file);
      }
    }
    if (reached_)
      static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer())->seek(sources_.getFileIDSize(file), true);
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override {
    const bool cubeOnly = !matmul_.empty() &&
                          name.getIdentifierInfo()->getName() == pass::file::kCubeOnlyMacro &&
                          directive->getMacroInfo()->tokens_empty();
    matmul_ = cubeOnly ? includingMatmul(true) : "";
    note(name, directive->getMacroInfo());
  }
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      const clang::MacroDirective* /*directive*/) override {
    matmul_.clear();
    note(name, nullptr);
  }
  void If(Location /*where*/, clang::SourceRange /*condition*/, ConditionValueKind /*value*/) override {
    matmul_.clear();
  }
  void Ifdef(Location /*where*/, const clang::Token& /*name*/,
             const clang::MacroDefinition& /*macro*/) override {
    matmul_.clear();
  }
  void Ifndef(Location /*where*/, const clang::Token& /*name*/,
              const clang::MacroDefinition& /*macro*/) override {
    matmul_.clear();
  }
  void PragmaDirective(Location /*where*/, clang::PragmaIntroducerKind /*introducer*/) override {
    matmul_.clear();
  }

  void notePosition(clang::FileID file) {
    while (file.isValid() && file != sources_.getMainFileID())
      std::tie(file, use_.position) = sources_.getDecomposedIncludedLoc(file);
  }

  void note(const clang::Token& name, const clang::MacroInfo* definition) {
    const Location where = name.getLocation();
    const bool byUser =
        !sources_.isInSystemHeader(where) && sources_.getFileEntryRefForID(sources_.getFileID(where));
    if (!byUser || reached_) return;
    const std::string macro = name.getIdentifierInfo()->getName().str();
    std::string& directives = use_.macros[macro] = "#undef " + macro + "\n";
    if (definition == nullptr) return;
    const auto range = clang::CharSourceRange::getTokenRange(where, definition->getDefinitionEndLoc());
    directives +=
        ("#define " + clang::Lexer::getSourceText(range, sources_, preprocessor_.getLangOpts()) + "\n").str();
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  StringRef libraryHeader_;
  LibraryUse& use_;
  bool reached_ = false;
  int braces_ = 0;
  std::string matmul_;  // what to precompile if the Matmul API comes next
};

class LibraryScan : public clang::PreprocessorFrontendAction {
 public:
  explicit LibraryScan(StringRef libraryHeader) : libraryHeader_(libraryHeader) {}

  LibraryUse use;

 private:
  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    auto owned = std::make_unique<IncludeWatcher>(preprocessor, libraryHeader_, use);
    IncludeWatcher& watcher = *owned;
    preprocessor.addPPCallbacks(std::move(owned));
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    watcher.watch();
  }

  StringRef libraryHeader_;
};

}  // namespace

LibraryUse scanLibraryUse(const clang::CompilerInvocation& invocation,
                          IntrusiveRefCntPtr<vfs::FileSystem> files, const std::string& libraryHeader) {
  LibraryScan scan(libraryHeader);
  runQuietly(scan, std::make_shared<clang::CompilerInvocation>(invocation), std::move(files));
  return std::move(scan.use);
}

}  // namespace npusan::driver
