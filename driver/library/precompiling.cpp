#include "driver/library/precompiling.h"

#include <clang/Basic/Version.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Serialization/ASTWriter.h>
#include <dlfcn.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/xxhash.h>

#include "driver/library/quiet_run.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// Two builds of one version may rewrite sources or write headers differently.
std::string compilerIdentity() {
  std::string identity = NPUSAN_VERSION + clang::getClangFullVersion();
  Dl_info clangLibrary = {.dli_fname = ""};
  dladdr(reinterpret_cast<const void*>(&clang::getClangFullVersion), &clangLibrary);
  for (const char* program : {"/proc/self/exe", clangLibrary.dli_fname}) {
    if (sys::fs::file_status file; !sys::fs::status(program, file))
      identity +=
          utostr(file.getSize()) + " " + itostr(file.getLastModificationTime().time_since_epoch().count());
  }
  return identity;
}

// The command line leaves out those that follow from the options for code generation, such as __OPTIMIZE__.
std::string languageOf(const clang::LangOptions& language) {
  std::string values;
#define LANGOPT(name, bits, usual, description) values += utostr(language.name) + " ";
#define ENUM_LANGOPT(name, type, bits, usual, description) \
  values += utostr(static_cast<unsigned>(language.get##name())) + " ";
#include <clang/Basic/LangOptions.def>
  return values;
}

}  // namespace

void HeaderChain::add(const CacheEntry& entry) {
  headers_.push_back(entry.header);
  for (const SeenPath& seen : entry.paths) {
    if (seen.isFile()) sources_.push_back(seen.path);
  }
}

IntrusiveRefCntPtr<vfs::FileSystem> HeaderChain::attachTo(clang::CompilerInvocation& invocation,
                                                          IntrusiveRefCntPtr<vfs::FileSystem> files) const {
  if (headers_.empty()) return files;
  clang::PreprocessorOptions& options = invocation.getPreprocessorOpts();
  options.ImplicitPCHInclude = headers_.back()->getBufferIdentifier();
  // Clang's own check goes by modification times.
  options.DisablePCHOrModuleValidation = clang::DisableValidationForModuleKind::PCH;
  const auto memory = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const HeaderBytes& header : headers_) memory->addFileNoOwn(header->getBufferIdentifier(), 0, *header);
  const auto both = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(files));
  both->pushOverlay(memory);
  return both;
}

std::shared_ptr<clang::CompilerInvocation> headerInvocation(const clang::CompilerInvocation& source) {
  auto invocation = std::make_shared<clang::CompilerInvocation>(source);
  // A new FrontendOptions would leave some of its fields undefined, and so the key.
  clang::FrontendOptions& frontend = invocation->getFrontendOpts();
  frontend.ProgramAction = clang::frontend::GeneratePCH;
  frontend.OutputFile.clear();
  frontend.TimeTracePath.clear();
  frontend.TimeTraceGranularity = 0;
  frontend.DisableFree = 1;
  invocation->getCodeGenOpts() = {};
  invocation->getDependencyOutputOpts() = {};
  invocation->getDiagnosticOpts().DiagnosticSerializationFile.clear();
  return invocation;
}

u64 keyOf(const clang::CompilerInvocation& invocation, const CacheUser& user, const Twine& text) {
  static const std::string compiler = compilerIdentity();
  const StringRef nul("\0", 1);
  return xxh3_64bits((compiler + languageOf(invocation.getLangOpts()) +
                      join(invocation.getCC1CommandLine(), nul) + nul + user.rewriting + nul + text)
                         .str());
}

bool warnsOfUnusedMacros(const clang::CompilerInvocation& invocation) {
  return any_of(invocation.getDiagnosticOpts().Warnings, [](StringRef warning) {
    return is_contained({"unused-macros", "error=unused-macros", "everything"}, warning);
  });
}

void replaceMainFile(clang::CompilerInvocation& invocation, StringRef text) {
  const StringRef path = invocation.getFrontendOpts().Inputs.front().getFile();
  invocation.getPreprocessorOpts().addRemappedFile(path,
                                                   MemoryBuffer::getMemBufferCopy(text, path).release());
}

void Precompile::make(CacheEntry& entry, const clang::CompilerInvocation& invocation, StringRef text,
                      const HeaderChain& base, const CacheUser& user, clang::DiagnosticConsumer* messages) {
  const auto own = std::make_shared<clang::CompilerInvocation>(invocation);
  replaceMainFile(*own, text);
  recording = makeIntrusiveRefCnt<RecordingFileSystem>(base.attachTo(*own, user.files));
  recording->ignore(own->getFrontendOpts().Inputs.front().getFile());
  for (const HeaderBytes& header : base.headers()) recording->ignore(header->getBufferIdentifier());
  const bool made = runQuietly(*this, own, recording, messages) && written_->IsComplete;
  entry.paths = std::move(recording->seen);
  entry.header = made ? namedByContents(std::move(written_->Data)) : nullptr;
}

std::unique_ptr<clang::ASTConsumer> Precompile::CreateASTConsumer(clang::CompilerInstance& instance,
                                                                  StringRef /*file*/) {
  std::vector<std::unique_ptr<clang::ASTConsumer>> consumers = prepare(instance);
  consumers.push_back(
      std::make_unique<clang::PCHGenerator>(instance.getPreprocessor(), instance.getModuleCache(), "", "",
                                            written_, instance.getFrontendOpts().ModuleFileExtensions,
                                            /*AllowASTWithErrors=*/false, /*IncludeTimestamps=*/false));
  return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
}

}  // namespace npusan::driver
