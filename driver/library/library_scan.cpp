#include "driver/library/library_scan.h"

#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "driver/library/quiet_run.h"

using namespace llvm;

namespace npusan::driver {
namespace {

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
    const char* matmul = std::exchange(matmul_, nullptr);
    if (matmul != nullptr && clang::SrcMgr::isSystem(kind) &&
        path.ends_with(("/" + pass::file::kMatmulAlias).str())) {
      use_.headers.insert(use_.headers.begin(), matmul);
    } else if (!reached_ && path.ends_with(sys::path::filename(libraryHeader_)) &&
               sys::fs::equivalent(path, libraryHeader_)) {
      reached_ = true;
      if (braces_ == 0 && !preprocessor_.getDiagnostics().hasErrorOccurred()) {
        use_.headers = {"npusan_library.h"};
        matmul_ = "npusan_matmul.h";
      }
    }
    if (reached_)
      static_cast<clang::Lexer*>(preprocessor_.getCurrentLexer())->seek(sources_.getFileIDSize(file), true);
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective* directive) override {
    const bool cubeOnly = matmul_ != nullptr &&
                          name.getIdentifierInfo()->getName() == pass::file::kCubeOnlyMacro &&
                          directive->getMacroInfo()->tokens_empty();
    matmul_ = cubeOnly ? "npusan_matmul_cube_only.h" : nullptr;
    note(name);
  }
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      const clang::MacroDirective* /*directive*/) override {
    matmul_ = nullptr;
    note(name);
  }
  void If(Location /*where*/, clang::SourceRange /*condition*/, ConditionValueKind /*value*/) override {
    matmul_ = nullptr;
  }
  void Ifdef(Location /*where*/, const clang::Token& /*name*/,
             const clang::MacroDefinition& /*macro*/) override {
    matmul_ = nullptr;
  }
  void Ifndef(Location /*where*/, const clang::Token& /*name*/,
              const clang::MacroDefinition& /*macro*/) override {
    matmul_ = nullptr;
  }
  void PragmaDirective(Location /*where*/, clang::PragmaIntroducerKind /*introducer*/) override {
    matmul_ = nullptr;
  }

  void note(const clang::Token& name) {
    const Location where = name.getLocation();
    const bool byUser =
        !sources_.isInSystemHeader(where) && sources_.getFileEntryRefForID(sources_.getFileID(where));
    if (byUser && !reached_) use_.macros.insert(name.getIdentifierInfo()->getName());
  }

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  StringRef libraryHeader_;
  LibraryUse& use_;
  bool reached_ = false;
  int braces_ = 0;
  const char* matmul_ = nullptr;  // what to precompile if the Matmul API comes next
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
  // A pipe can be read only once, and Clang takes only one precompiled header.
  if (!sys::fs::is_regular_file(invocation.getFrontendOpts().Inputs.front().getFile()) ||
      !invocation.getPreprocessorOpts().ImplicitPCHInclude.empty())
    return {};
  LibraryScan scan(libraryHeader);
  runQuietly(scan, std::make_shared<clang::CompilerInvocation>(invocation), std::move(files));
  return std::move(scan.use);
}

}  // namespace npusan::driver
