#include "driver/library/header_cache.h"

#include <clang/Basic/Version.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/xxhash.h>
#include <unistd.h>

#include <map>

#include "driver/library/cache_folder.h"
#include "driver/library/quiet_run.h"
#include "driver/sides/other_side.h"

using namespace llvm;
namespace fs = std::filesystem;

namespace npusan::driver {
namespace {

constexpr uint64_t kCacheBytes = uint64_t{1} << 30U;

// What is at each path, as a hash of its contents or the reason why there are none.
class Snapshot {
 public:
  void add(StringRef path) {
    const auto [state, added] = states_.try_emplace(path.str());
    if (!added) return;
    const auto contents = MemoryBuffer::getFile(path, false, false);
    state->second =
        contents ? utohexstr(xxh3_64bits((*contents)->getBuffer())) : contents.getError().message();
  }

  std::string hash() const { return utohexstr(xxh3_64bits(join(make_second_range(states_), "\n"))); }
  std::string paths() const { return join(make_first_range(states_), "\n"); }

 private:
  std::map<std::string, std::string> states_;
};

// A file is noted before Clang reads it, so one that is edited meanwhile no longer matches.
class RecordingFileSystem : public vfs::ProxyFileSystem {
 public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<vfs::Status> status(const Twine& path) override {
    seen.add(path.str());
    return ProxyFileSystem::status(path);
  }
  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    seen.add(path.str());
    return ProxyFileSystem::openFileForRead(path);
  }

  Snapshot seen;
};

class Precompile : public clang::GeneratePCHAction {
 public:
  std::string identifiers;  // each between spaces

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& instance,
                                                        StringRef file) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    if (instance.getFrontendOpts().SkipFunctionBodies != 0)
      consumers.push_back(ignoreOtherSide(instance, /*parsingHost=*/true, otherSide_));
    consumers.push_back(GeneratePCHAction::CreateASTConsumer(instance, file));
    if (!consumers.back()) return nullptr;
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    identifiers = " ";
    for (const auto& entry : getCompilerInstance().getPreprocessor().getIdentifierTable())
      (identifiers += entry.getKey()) += ' ';
  }

  OtherSide otherSide_;
};

// The same options, without what differs from one source file to the next.
std::shared_ptr<clang::CompilerInvocation> libraryInvocation(const clang::CompilerInvocation& source,
                                                             const char* name) {
  auto invocation = std::make_shared<clang::CompilerInvocation>(source);
  std::vector<std::string>& includes = invocation->getPreprocessorOpts().Includes;
  includes.resize(1);
  const fs::path header = fs::path(includes.front()).replace_filename(name);
  // A new FrontendOptions would leave some of its fields undefined, and so the key.
  clang::FrontendOptions& frontend = invocation->getFrontendOpts();
  frontend.DashX = clang::InputKind(clang::Language::CXX).getHeader();
  frontend.Inputs = {{header.native(), frontend.DashX}};
  frontend.ProgramAction = clang::frontend::GeneratePCH;
  frontend.OutputFile.clear();
  frontend.TimeTracePath.clear();
  frontend.DisableFree = 0;
  invocation->getLangOpts().PCHInstantiateTemplates = 1;
  invocation->getLangOpts().IsHeaderFile = true;
  invocation->getCodeGenOpts() = {};
  invocation->getDiagnosticOpts().ShowColors = 0;
  invocation->getDependencyOutputOpts() = {};
  for (auto& folder : invocation->getHeaderSearchOpts().UserEntries) folder.Path = fs::absolute(folder.Path);
  return invocation;
}

// Another build of Clang may not read the header, and another npusan may rewrite sources differently.
std::string keyOf(const clang::CompilerInvocation& invocation) {
  return utohexstr(xxh3_64bits(NPUSAN_VERSION + clang::getClangFullVersion() +
                               join(invocation.getCC1CommandLine(), "\n")));
}

// A manifest holds the hash of the paths' contents, the identifiers, and the paths, one to a line.
class Entry {
 public:
  explicit Entry(const clang::CompilerInvocation& invocation)
      : stem_(cacheFolder() / ("llvmcache-" + keyOf(invocation))) {}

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
    Snapshot now;
    for (const StringRef path : drop_begin(lines, 2)) now.add(path);
    return fs::exists(header()) && now.hash() == hash_;
  }

  bool build(const std::shared_ptr<clang::CompilerInvocation>& invocation,
             IntrusiveRefCntPtr<vfs::FileSystem> files) {
    const std::string draft = stem_ + "-" + std::to_string(getpid());
    invocation->getFrontendOpts().OutputFile = draft;
    const auto recording = makeIntrusiveRefCnt<RecordingFileSystem>(std::move(files));
    Precompile action;
    if (!runQuietly(action, invocation, recording)) return false;
    hash_ = recording->seen.hash();
    identifiers_ = action.identifiers;
    fs::rename(draft, header());
    consumeError(writeToOutput(stem_, [&](raw_ostream& out) {
      out << hash_ << '\n' << identifiers_ << '\n' << recording->seen.paths();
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

void usePrecompiledLibrary(clang::CompilerInvocation& invocation,
                           const IntrusiveRefCntPtr<vfs::FileSystem>& files, const LibraryUse& use) {
  for (const char* header : use.headers) {
    const std::shared_ptr<clang::CompilerInvocation> library = libraryInvocation(invocation, header);
    Entry entry(*library);
    if (!entry.load() && !entry.build(library, files)) continue;
    if (any_of(use.macros.keys(), [&entry](StringRef name) { return entry.mentions(name); })) continue;
    invocation.getPreprocessorOpts().ImplicitPCHInclude = entry.header();
    // Clang's own check goes by modification times.
    invocation.getPreprocessorOpts().DisablePCHOrModuleValidation =
        clang::DisableValidationForModuleKind::PCH;
    return;
  }
}

}  // namespace npusan::driver
