#include "driver/header_cache.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <set>

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::driver {
namespace {

constexpr uint64_t kCacheBytes = uint64_t{1} << 30U;

// Errors are left for the real compilation to report.
bool runQuietly(clang::FrontendAction& action, std::shared_ptr<clang::CompilerInvocation> invocation,
                IntrusiveRefCntPtr<vfs::FileSystem> files) {
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().ShowCarets = 0;
  clang::CompilerInstance instance;
  instance.setInvocation(std::move(invocation));
  instance.createDiagnostics(new clang::IgnoringDiagConsumer);
  instance.createFileManager(std::move(files));
  return instance.ExecuteAction(action) && !instance.getDiagnostics().hasErrorOccurred();
}

class LibraryScan : public clang::PreprocessorFrontendAction {
 public:
  explicit LibraryScan(std::string header) : header_(std::move(header)) {}

  StringSet<> macros;
  bool reached = false;
  int braces = 0;

 private:
  class Watcher : public clang::PPCallbacks {
   public:
    Watcher(LibraryScan& scan, clang::SourceManager& sources) : scan_(scan), sources_(sources) {}

    void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*directive*/) override {
      note(name);
    }
    void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                        const clang::MacroDirective* /*directive*/) override {
      note(name);
    }
    void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                          clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                          clang::SourceLocation /*where*/) override {
      const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
      scan_.reached |= entry && entry->getName().ends_with("kernel_operator.h") &&
                       sys::fs::equivalent(entry->getName(), scan_.header_);
    }

   private:
    void note(const clang::Token& name) {
      const clang::SourceLocation where = name.getLocation();
      const bool byUser =
          !sources_.isInSystemHeader(where) && sources_.getFileEntryRefForID(sources_.getFileID(where));
      if (byUser && !scan_.reached) scan_.macros.insert(name.getIdentifierInfo()->getName());
    }

    LibraryScan& scan_;
    clang::SourceManager& sources_;
  };

  void ExecuteAction() override {
    clang::Preprocessor& preprocessor = getCompilerInstance().getPreprocessor();
    preprocessor.addPPCallbacks(std::make_unique<Watcher>(*this, preprocessor.getSourceManager()));
    preprocessor.IgnorePragmas();
    preprocessor.EnterMainSourceFile();
    for (clang::Token token; preprocessor.Lex(token), !reached && token.isNot(clang::tok::eof);) {
      braces += token.is(clang::tok::l_brace) ? 1 : token.is(clang::tok::r_brace) ? -1 : 0;
    }
  }

  std::string header_;
};

class RecordingFileSystem : public vfs::ProxyFileSystem {
 public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<vfs::Status> status(const Twine& path) override {
    paths.insert(path.str());
    return ProxyFileSystem::status(path);
  }
  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    paths.insert(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

  std::set<std::string> paths;
};

class Precompile : public clang::GeneratePCHAction {
 public:
  std::string identifiers;  // each between spaces

 private:
  void EndSourceFileAction() override {
    identifiers = " ";
    for (const auto& entry : getCompilerInstance().getPreprocessor().getIdentifierTable())
      (identifiers += entry.getKey()) += ' ';
  }
};

template <class Paths>
std::string hashOfContents(const Paths& paths) {
  std::string states;
  for (const StringRef path : paths) {
    const auto contents = MemoryBuffer::getFile(path, false, false);
    states += contents ? utohexstr(xxh3_64bits((*contents)->getBuffer())) : contents.getError().message();
  }
  return utohexstr(xxh3_64bits(states));
}

// The same options, without what differs from one source file to the next.
std::shared_ptr<clang::CompilerInvocation> libraryInvocation(const clang::CompilerInvocation& source) {
  auto invocation = std::make_shared<clang::CompilerInvocation>(source);
  std::vector<std::string>& includes = invocation->getPreprocessorOpts().Includes;
  includes.resize(1);
  const fs::path header = fs::path(includes.front()).replace_filename("npusan_library.h");
  invocation->getFrontendOpts() = {};
  invocation->getFrontendOpts().Inputs = {
      {header.native(), clang::InputKind(clang::Language::CXX).getHeader()}};
  invocation->getFrontendOpts().ProgramAction = clang::frontend::GeneratePCH;
  invocation->getLangOpts().PCHInstantiateTemplates = 1;
  invocation->getLangOpts().IsHeaderFile = true;
  invocation->getCodeGenOpts() = {};
  invocation->getDiagnosticOpts().ShowColors = 0;
  invocation->getDependencyOutputOpts() = {};
  for (auto& folder : invocation->getHeaderSearchOpts().UserEntries) folder.Path = fs::absolute(folder.Path);
  return invocation;
}

// A manifest holds the hash of the paths' contents, the identifiers, and the paths, one to a line.
class Entry {
 public:
  explicit Entry(const clang::CompilerInvocation& invocation)
      : stem_(cacheFolder() /
              ("llvmcache-" + utohexstr(xxh3_64bits(join(invocation.getCC1CommandLine(), "\n"))))) {}

  // Named by its inputs' contents, so that a compilation which is reading it never sees it change.
  std::string header() const { return stem_ + "-" + hash_ + ".pch"; }
  bool mentions(StringRef name) const {
    return identifiers_.find((" " + name + " ").str()) != std::string::npos;
  }

  bool load() {
    const auto manifest = MemoryBuffer::getFile(stem_);
    if (!manifest) return false;
    SmallVector<StringRef> lines;
    (*manifest)->getBuffer().split(lines, '\n');
    if (lines.size() < 2) return false;
    hash_ = lines[0];
    identifiers_ = lines[1];
    return fs::exists(header()) && hashOfContents(drop_begin(lines, 2)) == hash_;
  }

  bool build(const std::shared_ptr<clang::CompilerInvocation>& invocation,
             IntrusiveRefCntPtr<vfs::FileSystem> files) {
    const std::string draft = stem_ + "-" + std::to_string(getpid());
    invocation->getFrontendOpts().OutputFile = draft;
    const auto recording = makeIntrusiveRefCnt<RecordingFileSystem>(std::move(files));
    Precompile action;
    if (!runQuietly(action, invocation, recording)) return false;
    hash_ = hashOfContents(recording->paths);
    identifiers_ = action.identifiers;
    fs::rename(draft, header());
    consumeError(writeToOutput(stem_, [&](raw_ostream& out) {
      out << hash_ << '\n' << identifiers_ << '\n' << join(recording->paths, "\n");
      return Error::success();
    }));
    pruneCache(cacheFolder().native(), {.Interval = std::chrono::seconds(0), .MaxSizeBytes = kCacheBytes});
    return fs::exists(header());
  }

 private:
  std::string stem_;
  std::string hash_;
  std::string identifiers_;
};

}  // namespace

fs::path cacheFolder() {
  SmallString<128> base;
  const bool hasHome =
      sys::path::cache_directory(base) && !sys::fs::create_directories(base) && sys::fs::can_write(base);
  const fs::path folder = hasHome ? fs::path(base.c_str()) / "npusan"
                                  : fs::temp_directory_path() / ("npusan-cache-" + std::to_string(getuid()));
  sys::fs::file_status status;
  if (sys::fs::create_directory(folder.native(), true, sys::fs::owner_all) ||
      sys::fs::status(folder.native(), status) || status.getUser() != geteuid() ||
      sys::fs::setPermissions(folder.native(), sys::fs::owner_all)) {
    throw std::runtime_error("cannot make " + folder.native() +
                             " a private cache folder; set XDG_CACHE_HOME");
  }
  return folder;
}

std::optional<StringSet<>> macrosBeforeLibrary(const clang::CompilerInvocation& invocation,
                                               IntrusiveRefCntPtr<vfs::FileSystem> files,
                                               const std::string& libraryHeader) {
  const clang::FrontendInputFile& source = invocation.getFrontendOpts().Inputs.front();
  if (!fs::is_regular_file(source.getFile().str()) ||
      !invocation.getPreprocessorOpts().ImplicitPCHInclude.empty())
    return std::nullopt;
  LibraryScan scan(libraryHeader);
  const bool clean =
      runQuietly(scan, std::make_shared<clang::CompilerInvocation>(invocation), std::move(files));
  return clean && scan.reached && scan.braces == 0 ? std::optional(scan.macros) : std::nullopt;
}

void usePrecompiledLibrary(clang::CompilerInvocation& invocation, IntrusiveRefCntPtr<vfs::FileSystem> files,
                           const StringSet<>& userMacros) {
  const std::shared_ptr<clang::CompilerInvocation> library = libraryInvocation(invocation);
  Entry entry(*library);
  if (!entry.load() && !entry.build(library, std::move(files))) return;
  if (any_of(userMacros.keys(), [&entry](StringRef name) { return entry.mentions(name); })) return;
  invocation.getPreprocessorOpts().ImplicitPCHInclude = entry.header();
  // Clang's own check goes by modification times.
  invocation.getPreprocessorOpts().DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
}

}  // namespace npusan::driver
