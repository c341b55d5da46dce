#include "driver/library/shared_header.h"

#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <filesystem>
#include <set>

#include "driver/library/quiet_run.h"
#include "driver/sides/other_side.h"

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

// What one entry is made from. Its notes are the identifiers that Clang met.
struct Recipe {
  std::shared_ptr<clang::CompilerInvocation> invocation;
  std::string text;
  MacroNames fromSource;  // in the text
  MacroNames leftOut;
};

Recipe recipeOf(const clang::CompilerInvocation& source, StringRef includes,
                const std::map<std::string, std::string>& sourceMacros, const MacroNames& leftOut) {
  Recipe recipe{.invocation = headerInvocation(source), .leftOut = leftOut};
  clang::CompilerInvocation& invocation = *recipe.invocation;
  clang::PreprocessorOptions& options = invocation.getPreprocessorOpts();
  options.Includes.resize(1);
  erase_if(options.Macros, [&](const auto& macro) { return leftOut.contains(nameOfOption(macro.first)); });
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
    if (leftOut.contains(name)) continue;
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

// It stops as soon as the header turns out not to suit this source.
class PrecompileShared : public Precompile {
 public:
  explicit PrecompileShared(const Recipe& recipe) : recipe_(recipe) {}

  std::string identifiers;
  bool clashed = false;
  bool lackedMacro = false;

 private:
  std::vector<std::unique_ptr<clang::ASTConsumer>> prepare(clang::CompilerInstance& instance) override {
    clang::Preprocessor& preprocessor = instance.getPreprocessor();
    preprocessor.addPPCallbacks(
        std::make_unique<ClashWatcher>(instance.getSourceManager(), recipe_.fromSource, clashed));
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    if (instance.getFrontendOpts().SkipFunctionBodies != 0)
      consumers.push_back(ignoreOtherSide(instance, /*parsingHost=*/true, otherSide_));
    consumers.push_back(std::make_unique<Interrupter>([this, &met = preprocessor.getIdentifierTable()] {
      lackedMacro = any_of(recipe_.leftOut, [&met](StringRef name) { return met.find(name) != met.end(); });
      return lackedMacro || clashed;
    }));
    return consumers;
  }

  void EndSourceFileAction() override {
    identifiers = identifiersOf(getCompilerInstance().getPreprocessor());
  }

  const Recipe& recipe_;
  OtherSide otherSide_;
};

class IdentifierSurvey : public clang::PreprocessOnlyAction {
 public:
  std::string identifiers;

 private:
  void EndSourceFileAction() override {
    identifiers = identifiersOf(getCompilerInstance().getPreprocessor());
  }
};

// An entry has no header if that could not be made, or if it was given up. Then its notes start with this.
constexpr char kGivenUp = '?';

void makeShared(CacheEntry& entry, const Recipe& recipe, const CacheUser& user) {
  PrecompileShared action(recipe);
  action.make(entry, *recipe.invocation, recipe.text, {}, user);
  entry.notes = std::move(action.identifiers);
  if (action.clashed) entry.header = nullptr;
  if (action.lackedMacro) {
    // Preprocessing is ten times as quick, and shows which other macros are needed.
    const auto invocation = std::make_shared<clang::CompilerInvocation>(*recipe.invocation);
    replaceMainFile(*invocation, recipe.text);
    IdentifierSurvey survey;
    runQuietly(survey, invocation, user.files);
    entry.notes = kGivenUp + entry.notes + survey.identifiers;
  }
  entry.store(user.readSince);
}

SharedHeader variantFor(const clang::CompilerInvocation& source, StringRef includes,
                        const std::map<std::string, std::string>& sourceMacros, const CacheUser& user) {
  MacroNames leftOut;
  for (const std::string& name : make_first_range(sourceMacros)) leftOut.insert(name);
  // Names that are reserved for the compiler are all but sure to count.
  for (const StringRef option : make_first_range(source.getPreprocessorOpts().Macros)) {
    if (option.starts_with("__")) {
      leftOut.erase(nameOfOption(option));
    } else {
      leftOut.insert(nameOfOption(option));
    }
  }
  for (;;) {
    const Recipe recipe = recipeOf(source, includes, sourceMacros, leftOut);
    SharedHeader shared{.key = keyOf(*recipe.invocation, user, recipe.text)};
    CacheEntry entry(shared.key);
    const auto isMentioned = [&entry](const std::string& name) {
      return StringRef(entry.notes).contains(" " + name + " ");
    };
    const auto answers = [&] {
      return entry.load() && (!entry.notes.starts_with(kGivenUp) || any_of(leftOut, isMentioned));
    };
    if (!answers()) {
      user.onMiss();
      entry.lock();
      if (!answers()) makeShared(entry, recipe, user);
    }
    if (std::erase_if(leftOut, isMentioned) > 0) continue;
    if (!entry.header) return {};
    shared.chain.add(entry);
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
