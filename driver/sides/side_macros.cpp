#include "driver/sides/side_macros.h"

#include <llvm/ADT/StringMap.h>

#include "recorder/chip/soc.h"

using namespace llvm;

namespace npusan::driver {
namespace {

class MacroWatcher : public clang::PPCallbacks {
 public:
  MacroWatcher(clang::Preprocessor& preprocessor, Chip chip, const pass::Options& options, MacroUse& use)
      : preprocessor_(preprocessor), options_(options), use_(use) {
    // The cube comes last, so that only its own macros are marked.
    for (const Side side : {Side(), Side(CoreKind::Vector), Side(CoreKind::Cube)}) {
      if (side && !infoOf(chip).has(*side)) continue;
      for (const StringRef macro : macrosOf(chip, side))
        isCubesOwn_.try_emplace(macro.split('=').first, side == CoreKind::Cube);
    }
  }

 private:
  using Location = clang::SourceLocation;
  using Definition = clang::MacroDefinition;

  void MacroExpands(const clang::Token& name, const Definition& /*macro*/, clang::SourceRange /*range*/,
                    const clang::MacroArgs* /*arguments*/) override {
    note(name);
    // The host must not get the threads' versions of the C library's functions.
    use_.asksForSide |= name.getIdentifierInfo()->isStr("__NPUSAN_THREAD_API");
    static constexpr StringLiteral kWords[] = {"__global__", "__aicore__", "__BLOCK_LOCAL__"};
    if (!use_.usesDialect && is_contained(kWords, name.getIdentifierInfo()->getName()))
      use_.usesDialect = isUsers(name.getLocation());
    if (!use_.gmInTemplateArgument && name.getIdentifierInfo()->isStr("__gm__"))
      use_.gmInTemplateArgument = isUsers(name.getLocation()) && isInTemplateArgument(name.getLocation());
  }
  void Defined(const clang::Token& name, const Definition& /*macro*/, clang::SourceRange /*range*/) override {
    note(name);
  }
  void Ifdef(Location /*where*/, const clang::Token& name, const Definition& /*macro*/) override {
    note(name);
  }
  void Ifndef(Location /*where*/, const clang::Token& name, const Definition& /*macro*/) override {
    note(name);
  }
  void Elifdef(Location /*where*/, const clang::Token& name, const Definition& /*macro*/) override {
    note(name);
  }
  void Elifndef(Location /*where*/, const clang::Token& name, const Definition& /*macro*/) override {
    note(name);
  }
  void If(Location where, clang::SourceRange condition, ConditionValueKind /*value*/) override {
    note(where, condition);
  }
  void Elif(Location where, clang::SourceRange condition, ConditionValueKind /*value*/,
            Location /*start*/) override {
    note(where, condition);
  }
  using PPCallbacks::Elifdef;
  using PPCallbacks::Elifndef;

  void note(const clang::Token& name) {
    const auto macro = isCubesOwn_.find(name.getIdentifierInfo()->getName());
    if (macro != isCubesOwn_.end()) noteQuestion(name.getLocation(), macro->second);
  }

  // A macro that is not defined counts as 0 in a condition, and Clang says nothing of it.
  void note(Location where, clang::SourceRange condition) {
    const StringRef text =
        clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(condition),
                                    preprocessor_.getSourceManager(), preprocessor_.getLangOpts());
    for (const auto& macro : isCubesOwn_) {
      if (text.contains(macro.getKey())) noteQuestion(where, macro.second);
    }
  }

  void noteQuestion(Location where, bool aboutCube) {
    if (!isUsers(where)) return;
    use_.asksForSide = true;
    use_.asksForCube |= aboutCube;
  }

  // The innermost open bracket of the statement is an angle bracket, and not a cast's.
  bool isInTemplateArgument(Location where) const {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    const auto [file, offset] = sources.getDecomposedExpansionLoc(where);
    const StringRef before = sources.getBufferData(file).take_front(offset);
    const size_t bracket = before.find_last_of("<>(){};");
    return bracket != StringRef::npos && before[bracket] == '<' &&
           !before.take_front(bracket).rtrim().ends_with("_cast");
  }

  bool isUsers(Location where) const {
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    return !options_.isLibraryPath(sources.getFilename(sources.getExpansionLoc(where)));
  }

  clang::Preprocessor& preprocessor_;
  const pass::Options& options_;
  MacroUse& use_;
  StringMap<bool> isCubesOwn_;  // for each macro that tells sides apart
};

}  // namespace

std::vector<std::string> macrosOf(Chip chip, Side side) {
  if (!side) return {"__NPU_HOST__"};
  std::vector<std::string> macros = deviceMacrosOf(chip, *side);
  macros.emplace_back("__NPU_DEVICE__");
  return macros;
}

void watchMacroUse(clang::Preprocessor& preprocessor, Chip chip, const pass::Options& options,
                   MacroUse& use) {
  preprocessor.addPPCallbacks(std::make_unique<MacroWatcher>(preprocessor, chip, options, use));
}

}  // namespace npusan::driver
