#include "driver/library/shared_header.h"

#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <filesystem>
#include <set>

#include "driver/library/quiet_run.h"
#include "driver/library/user_folders.h"
#include "driver/sides/other_side.h"
#include "recorder/dump/wire.h"

using namespace llvm;

namespace npusan::driver {
namespace {

using MacroNames = std::set<std::string>;

std::string nameOfOption(StringRef macro) { return macro.take_front(macro.find_first_of("=(")).str(); }

// Each between spaces.
std::string identifiersOf(const clang::Preprocessor& preprocessor) {
  std::string identifiers = " ";
  for (const auto& entry : preprocessor.getIdentifierTable()) (identifiers += entry.getKey()) += ' ';
  return identifiers;
}

// What a source has that its header is first tried without, so that other sources can share it.
struct LeftOut {
  MacroNames macros;
  FolderNames folders;
};

// What one entry is made from.
struct Recipe {
  std::shared_ptr<clang::CompilerInvocation> invocation;
  std::string text;
  MacroNames fromSource;  // in the text
  LeftOut leftOut;
};

Recipe recipeOf(const clang::CompilerInvocation& source, StringRef includes,
                const std::map<std::string, std::string>& sourceMacros, const LeftOut& leftOut) {
  Recipe recipe{.invocation = headerInvocation(source), .leftOut = leftOut};
  clang::CompilerInvocation& invocation = *recipe.invocation;
  clang::PreprocessorOptions& options = invocation.getPreprocessorOpts();
  options.Includes.resize(1);
  erase_if(options.Macros,
           [&](const auto& macro) { return leftOut.macros.contains(nameOfOption(macro.first)); });
  leaveOutFolders(invocation.getHeaderSearchOpts(), leftOut.folders);
  clang::FrontendOptions& frontend = invocation.getFrontendOpts();
  frontend.DashX = clang::InputKind(clang::Language::CXX).getHeader();
  frontend.Inputs = {{options.Includes.front() + ".shared", frontend.DashX}};
  invocation.getLangOpts().PCHInstantiateTemplates = 1;
  invocation.getLangOpts().IsHeaderFile = true;
  invocation.getDiagnosticOpts().ShowColors = 0;
  invocation.getDiagnosticOpts().IgnoreWarnings = 1;
  for (auto& folder : invocation.getHeaderSearchOpts().UserEntries)
    folder.Path = std::filesystem::absolute(folder.Path);

  // The source will define its macros again, and may first ask whether they are.
  recipe.text = includes;
  for (const auto& [name, directives] : sourceMacros) {
    if (leftOut.macros.contains(name)) continue;
    recipe.text = (Twine(directives) + recipe.text + "#undef " + name + "\n").str();
    recipe.fromSource.insert(name);
  }
  return recipe;
}

// The source's directives now come after the headers, so a macro that both touch would end up wrong.
class ClashWatcher : public clang::PPCallbacks {
 public:
  ClashWatcher(const clang::SourceManager& sources, const MacroNames& macros, bool& clashed)
      : sources_(sources), macros_(macros), clashed_(clashed) {}

 private:
  void MacroDefined(const clang::Token& name, const clang::MacroDirective* /*directive*/) override {
    note(name);
  }
  void MacroUndefined(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                      const clang::MacroDirective* /*directive*/) override {
    note(name);
  }
  void note(const clang::Token& name) {
    if (!macros_.contains(name.getIdentifierInfo()->getName().str())) return;
    const clang::FileID file = sources_.getFileID(name.getLocation());
    clashed_ |= file != sources_.getMainFileID() && sources_.getFileEntryRefForID(file);
  }

  const clang::SourceManager& sources_;
  const MacroNames& macros_;
  bool& clashed_;
};

class Interrupter : public clang::ASTConsumer {
 public:
  explicit Interrupter(std::function<bool()> isPointless) : isPointless_(std::move(isPointless)) {}
  bool HandleTopLevelDecl(clang::DeclGroupRef /*group*/) override { return !isPointless_(); }

 private:
  std::function<bool()> isPointless_;
};

// An entry's notes.
struct Mentions {
  bool mentionsMacro(const std::string& name) const {
    return StringRef(identifiers).contains(" " + name + " ");
  }

  bool givenUp = false;  // as it mentions something that was left out; the entry then has no header
  std::string identifiers;
  std::vector<std::string> searched;  // the names of headers
  NPUSAN_FIELDS(givenUp, identifiers, searched)
};

// It stops as soon as the header turns out not to suit this source.
class PrecompileShared : public Precompile {
 public:
  explicit PrecompileShared(const Recipe& recipe) : recipe_(recipe) {}

  Mentions mentions;
  bool clashed = false;

 private:
  std::vector<std::unique_ptr<clang::ASTConsumer>> prepare(clang::CompilerInstance& instance) override {
    clang::Preprocessor& preprocessor = instance.getPreprocessor();
    preprocessor.addPPCallbacks(
        std::make_unique<ClashWatcher>(instance.getSourceManager(), recipe_.fromSource, clashed));
    watchSearches(preprocessor, [this](StringRef name) {
      mentions.searched.emplace_back(name);
      for (const std::string& folder : recipe_.leftOut.folders)
        mentions.givenUp |= probe_.finds(folder, name);
    });
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    if (instance.getFrontendOpts().SkipFunctionBodies != 0)
      consumers.push_back(ignoreOtherSide(instance, /*parsingHost=*/true, otherSide_));
    consumers.push_back(std::make_unique<Interrupter>([this, &met = preprocessor.getIdentifierTable()] {
      mentions.givenUp |=
          any_of(recipe_.leftOut.macros, [&met](StringRef name) { return met.find(name) != met.end(); });
      return mentions.givenUp || clashed;
    }));
    return consumers;
  }

  void EndSourceFileAction() override {
    mentions.identifiers = identifiersOf(getCompilerInstance().getPreprocessor());
  }

  const Recipe& recipe_;
  FolderProbe probe_;
  OtherSide otherSide_;
};

class MentionSurvey : public clang::PreprocessOnlyAction {
 public:
  explicit MentionSurvey(Mentions& mentions) : mentions_(mentions) {}

 private:
  bool BeginSourceFileAction(clang::CompilerInstance& instance) override {
    watchSearches(instance.getPreprocessor(),
                  [this](StringRef name) { mentions_.searched.emplace_back(name); });
    return true;
  }
  void EndSourceFileAction() override {
    mentions_.identifiers += identifiersOf(getCompilerInstance().getPreprocessor());
  }

  Mentions& mentions_;
};

Mentions makeShared(CacheEntry& entry, const Recipe& recipe, const CacheUser& user) {
  PrecompileShared action(recipe);
  action.make(entry, *recipe.invocation, recipe.text, {}, user);
  if (action.clashed || action.mentions.givenUp) entry.header = nullptr;
  if (action.mentions.givenUp) {
    // Preprocessing is ten times as quick, and shows what else is needed.
    const auto invocation = std::make_shared<clang::CompilerInvocation>(*recipe.invocation);
    replaceMainFile(*invocation, recipe.text);
    MentionSurvey survey(action.mentions);
    runQuietly(survey, invocation, user.files);
  }
  entry.notes.clear();
  appendField(entry.notes, action.mentions);
  entry.store(user.readSince);
  return std::move(action.mentions);
}

LeftOut allThatMayNotCount(const clang::CompilerInvocation& source,
                           const std::map<std::string, std::string>& sourceMacros) {
  LeftOut leftOut{.folders = userFoldersOf(source.getHeaderSearchOpts())};
  for (const std::string& name : make_first_range(sourceMacros)) leftOut.macros.insert(name);
  // Names that are reserved for the compiler are all but sure to count.
  for (const StringRef option : make_first_range(source.getPreprocessorOpts().Macros)) {
    if (option.starts_with("__")) {
      leftOut.macros.erase(nameOfOption(option));
    } else {
      leftOut.macros.insert(nameOfOption(option));
    }
  }
  return leftOut;
}

// False if there is nothing to take back.
bool takeBackMentioned(LeftOut& leftOut, const Mentions& mentions, FolderProbe& probe) {
  const auto holdsAny = [&](const std::string& folder) {
    return any_of(mentions.searched, [&](StringRef name) { return probe.finds(folder, name); });
  };
  const size_t macros = std::erase_if(leftOut.macros, std::bind_front(&Mentions::mentionsMacro, &mentions));
  return macros + std::erase_if(leftOut.folders, holdsAny) > 0;
}

SharedHeader variantFor(const clang::CompilerInvocation& source, StringRef includes,
                        const std::map<std::string, std::string>& sourceMacros, const CacheUser& user) {
  FolderProbe probe;
  for (LeftOut leftOut = allThatMayNotCount(source, sourceMacros);;) {
    const Recipe recipe = recipeOf(source, includes, sourceMacros, leftOut);
    // The source's own definition would seem unused.
    if (warnsOfUnusedMacros(source) && StringRef(recipe.text).contains("#define ")) return {};
    SharedHeader shared{.key = keyOf(*recipe.invocation, user, recipe.text)};
    CacheEntry entry(shared.key);
    bool needsMore = false;
    const auto answers = [&] {
      if (!entry.load()) return false;
      Mentions mentions;
      FieldReader(entry.notes).read(mentions);
      needsMore = takeBackMentioned(leftOut, mentions, probe);
      return needsMore || !mentions.givenUp;
    };
    if (!answers()) {
      user.onMiss();
      entry.lock();
      if (!answers()) needsMore = takeBackMentioned(leftOut, makeShared(entry, recipe, user), probe);
    }
    if (needsMore) continue;
    if (!entry.header) return {};
    shared.chain.add(entry);
    shared.misses = std::move(probe.misses);
    for (const StringRef option : make_first_range(recipe.invocation->getPreprocessorOpts().Macros)) {
      if (!recipe.fromSource.contains(nameOfOption(option))) shared.obeyedMacros.insert(option);
    }
    return shared;
  }
}

}  // namespace

void SharedHeader::dropObeyedMacros(clang::CompilerInvocation& invocation) const {
  erase_if(invocation.getPreprocessorOpts().Macros,
           [this](const auto& macro) { return obeyedMacros.contains(macro.first); });
}

SharedHeader sharedHeaderFor(const clang::CompilerInvocation& invocation, const LibraryUse& use,
                             const CacheUser& user) {
  for (const std::string& includes : use.headers) {
    if (SharedHeader shared = variantFor(invocation, includes, use.macros, user); shared.key != 0)
      return shared;
  }
  return variantFor(invocation, "", {}, user);
}

}  // namespace npusan::driver
