#include "driver/leading_includes.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <fmt/format.h>

#include "driver/library/system_instances.h"
#include "driver/tokens.h"
#include "recorder/dump/wire.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// The offsets at which the source can be cut: after each leading #include, or the #endif around it. None if
// the source has nothing else.
std::vector<u32> cutsOf(const std::string& source) {
  std::vector<u32> cuts;
  const std::vector<Token> tokens = tokenize(source);
  if (all_of(tokens, std::mem_fn(&Token::inDirective))) return cuts;
  int depth = 0;
  bool includes = false;
  for (auto first = tokens.begin(); first->inDirective;) {
    const auto next = std::find_if(first + 1, tokens.end(), std::mem_fn(&Token::startsLine));
    const StringRef name = first + 1 != next ? first[1].text : "";
    if (!is_contained({"include", "define", "undef", "error", "endif"}, name) && !name.starts_with("if") &&
        !name.starts_with("el"))
      break;
    depth += name.starts_with("if") ? 1 : name == "endif" ? -1 : 0;
    includes |= name == "include";
    if (depth == 0 && std::exchange(includes, false)) cuts.push_back(next[-1].text.end() - source.data());
    first = next;
  }
  return cuts;
}

// These ask for what only the preprocessor sees.
bool needsWholeSource(const clang::CompilerInvocation& invocation) {
  const clang::DependencyOutputOptions& listing = invocation.getDependencyOutputOpts();
  const clang::DiagnosticOptions& messages = invocation.getDiagnosticOpts();
  const clang::CodeGenOptions& codegen = invocation.getCodeGenOpts();
  return listing.ShowHeaderIncludes || !listing.HeaderIncludeOutputFile.empty() ||
         !listing.DOTOutputFile.empty() || !messages.DiagnosticSerializationFile.empty() ||
         !messages.DiagnosticLogFile.empty() || warnsOfUnusedMacros(invocation) || codegen.MacroDebugInfo ||
         codegen.CoverageMapping || invocation.getLangOpts().Modules ||
         invocation.getHeaderSearchOpts().Verbose;
}

struct LeadingNotes {
  bool isDue = false;  // a header had been edited, and the entry waits to see whether that goes on
  u64 baseKey = 0;
  std::string base;
  bool baseDependsOnRest = false;
  std::string messages;
  u32 warnings = 0;
  MacroUse macros;
  std::vector<std::string> dropped;
  bool refusedVoidPointer = false;
  std::vector<std::string> probedFiles;
  NPUSAN_FIELDS(isDue, baseKey, base, baseDependsOnRest, messages, warnings, macros, dropped,
                refusedVoidPointer, probedFiles)
};

// What the preprocessor has met that a precompiled header would lose.
struct Unsaved {
  bool any() const { return other || openPragmas != 0 || openBraces != 0; }

  int openPragmas = 0;
  int openBraces = 0;
  bool other = false;
};

class LeadingWatcher : public clang::PPCallbacks {
 public:
  LeadingWatcher(const clang::SourceManager& sources, u32& position, Unsaved& unsaved, LeadingNotes& notes)
      : sources_(sources), position_(position), unsaved_(unsaved), notes_(notes) {}

 private:
  using Location = clang::SourceLocation;

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason /*reason*/,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID /*previous*/,
                        Location where) override {
    if (file == sources_.getMainFileID()) return noteProgress(where);
    unsaved_.other |=
        sources_.getFileEntryForID(file) == sources_.getFileEntryForID(sources_.getMainFileID());
  }
  void FileSkipped(const clang::FileEntryRef& /*file*/, const clang::Token& name,
                   clang::SrcMgr::CharacteristicKind /*kind*/) override {
    noteProgress(name.getEndLoc());
  }
  void noteProgress(Location where) {
    if (where.isValid() && sources_.isWrittenInMainFile(where)) position_ = sources_.getFileOffset(where);
  }

  void HasInclude(Location /*where*/, StringRef /*name*/, bool /*angled*/, clang::OptionalFileEntryRef file,
                  clang::SrcMgr::CharacteristicKind kind) override {
    if (file && !clang::SrcMgr::isSystem(kind)) notes_.probedFiles.emplace_back(file->getName());
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*macro*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    unsaved_.other |= is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__", "__COUNTER__"},
                                   name.getIdentifierInfo()->getName());
  }

  void PragmaDirective(Location where, clang::PragmaIntroducerKind /*introducer*/) override {
    const char* start = sources_.getCharacterData(sources_.getSpellingLoc(where));
    const StringRef line(start, std::strcspn(start, "\n"));
    for (const char* word : {"push_macro", "visibility push"}) unsaved_.openPragmas += line.count(word);
    for (const char* word : {"pop_macro", "visibility pop"}) unsaved_.openPragmas -= line.count(word);
    for (const char* word :
         {"clang section", "redefine_extname", "clang deprecated", "clang final", "clang restrict_expansion"})
      unsaved_.other |= line.contains(word);
  }

  const clang::SourceManager& sources_;
  u32& position_;
  Unsaved& unsaved_;
  LeadingNotes& notes_;
};

class PrecompileLeading : public Precompile {
 public:
  PrecompileLeading(const HeadStartRequest& request, LeadingNotes& notes)
      : request_(request), notes_(notes) {}

  bool isFaithful() const { return !unsaved_.any() && parsed_.gaps.empty(); }

 private:
  std::vector<std::unique_ptr<clang::ASTConsumer>> prepare(clang::CompilerInstance& instance) override {
    clang::Preprocessor& preprocessor = instance.getPreprocessor();
    preprocessor.addPPCallbacks(
        std::make_unique<LeadingWatcher>(instance.getSourceManager(), recording->position, unsaved_, notes_));
    preprocessor.setTokenWatcher([this](const clang::Token& token) {
      unsaved_.openBraces += token.is(clang::tok::l_brace) ? 1 : token.is(clang::tok::r_brace) ? -1 : 0;
    });
    watchPreprocessor(preprocessor, request_.dialect, request_.side, parsed_);
    auto consumers = dialectConsumers(instance, request_.dialect, request_.side, /*strict=*/false, parsed_);
    consumers.push_back(precompileSystemInstances(instance));
    return consumers;
  }

  void EndSourceFileAction() override {
    notes_.warnings = getCompilerInstance().getDiagnosticClient().getNumWarnings();
    notes_.macros = parsed_.macros;
    for (const StringRef name : parsed_.otherSide.dropped.keys()) notes_.dropped.emplace_back(name);
    notes_.refusedVoidPointer = parsed_.otherSide.refusedVoidPointer;
  }

  const HeadStartRequest& request_;
  LeadingNotes& notes_;
  Parse parsed_;
  Unsaved unsaved_;
};

// A later #include may bring in the library, and so call for another base.
std::string circumstancesOf(StringRef rest, const HeadStartRequest& request) {
  SmallString<0> folder;
  std::ignore = sys::fs::current_path(folder);
  return fmt::format("{} {} {}\n", rest.count("include"), static_cast<int>(request.arguments),
                     folder.c_str());
}

// The source up to one of its cuts.
class LeadingPart {
 public:
  LeadingPart(const clang::CompilerInvocation& source, const HeadStartRequest& request, StringRef text,
              u32 cut, bool isWhole)
      : source_(source),
        request_(request),
        invocation_(headerInvocation(source)),
        text_(text.take_front(cut)),
        isWhole_(isWhole),
        entry(keyOf(*invocation_, request.user, circumstancesOf(text.drop_front(cut), request) + text_)) {}

  // False if a header has been edited since the last build. The next one, if it finds them the same, makes
  // the entry again.
  bool provide() {
    if (load()) return true;
    if (!entry.firstChange) {
      request_.user.onMiss();
      entry.lock();
      if (load()) return true;
    }
    if (entry.firstChange) {
      for (SeenPath& seen : entry.paths) seen = SeenPath::at(std::move(seen.path), seen.position);
      notes = {.isDue = true};
    } else {
      make();
    }
    entry.notes.clear();
    appendField(entry.notes, notes);
    entry.store(request_.user.readSince);
    return !notes.isDue;
  }

 private:
  bool load() {
    if (!entry.load()) return false;
    FieldReader(entry.notes).read(notes);
    if (!entry.header) return !notes.isDue;
    base = {};
    if (notes.baseDependsOnRest) {
      base = sharedHeaderFor(source_, request_.scan(), request_.user).chain;
    } else if (CacheEntry shared(notes.baseKey); shared.load() && shared.header) {
      base.add(shared);
    }
    return !base.headers().empty() && base.headers().back()->getBufferIdentifier() == notes.base;
  }

  void make() {
    const LibraryUse use = request_.scan();
    const SharedHeader shared = sharedHeaderFor(source_, use, request_.user);
    base = shared.chain;
    notes = {.baseKey = shared.key, .baseDependsOnRest = !isWhole_ || use.position >= text_.size()};
    if (!base.headers().empty()) notes.base = base.headers().back()->getBufferIdentifier();
    shared.dropObeyedMacros(*invocation_);
    invocation_->getPreprocessorOpts().GeneratePreamble = true;
    raw_string_ostream held(notes.messages);
    held.enable_colors(invocation_->getDiagnosticOpts().ShowColors != 0);
    PrecompileLeading action(request_, notes);
    action.make(entry, *invocation_, text_.str() + "\n", base, request_.user,
                new clang::TextDiagnosticPrinter(held, &invocation_->getDiagnosticOpts()));
    if (!action.isFaithful()) entry.header = nullptr;
    if (!notes.baseDependsOnRest) append_range(entry.paths, shared.misses);
  }

  const clang::CompilerInvocation& source_;
  const HeadStartRequest& request_;
  std::shared_ptr<clang::CompilerInvocation> invocation_;
  StringRef text_;
  bool isWhole_;

 public:
  CacheEntry entry;
  LeadingNotes notes;
  HeaderChain base;
};

}  // namespace

std::optional<HeadStart> skipLeadingIncludes(clang::CompilerInvocation& invocation,
                                             const HeadStartRequest& request, Parse& result) {
  const auto file =
      request.user.files->getBufferForFile(invocation.getFrontendOpts().Inputs.front().getFile());
  if (!file || needsWholeSource(invocation)) return std::nullopt;
  const std::string text = (*file)->getBuffer().str();
  std::vector<u32> cuts = cutsOf(text);
  for (bool isWhole = true; !cuts.empty(); isWhole = false) {
    LeadingPart part(invocation, request, text, cuts.back(), isWhole);
    if (!part.provide()) {
      cuts.pop_back();
      erase_if(cuts, [&part](u32 cut) { return cut > part.entry.firstChange; });
      continue;
    }
    if (!part.entry.header) break;
    result.messages = part.notes.messages;
    result.warnings = part.notes.warnings;
    result.macros = part.notes.macros;
    result.otherSide.dropped.insert(part.notes.dropped.begin(), part.notes.dropped.end());
    result.otherSide.refusedVoidPointer = part.notes.refusedVoidPointer;
    // Without this, Clang would take the header's copy of the source for the whole.
    replaceMainFile(invocation, text);
    clang::PreprocessorOptions& options = invocation.getPreprocessorOpts();
    options.PrecompiledPreambleBytes = {cuts.back(), /*endsAtStartOfLine=*/false};
    options.Macros.clear();
    options.MacroIncludes.clear();
    part.base.add(part.entry);
    return HeadStart{std::move(part.base), std::move(part.notes.probedFiles)};
  }
  return std::nullopt;
}

}  // namespace npusan::driver
