#include "driver/source_parser.h"

#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Support/TimeProfiler.h>

#include <regex>

#include "compiler_pass/ascend_c/library_files.h"
#include "compiler_pass/ir/annotations.h"
#include "driver/command/missing_headers.h"
#include "driver/launch/launch_module.h"
#include "driver/library/header_cache.h"
#include "driver/rewriting_files.h"
#include "recorder/base/names.h"
#include "recorder/chip/platform_figures.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// Clang knows __gm__ by the name of the address space that stands for it.
std::string inDialectsWords(const std::string& messages) {
  return messages.empty() ? messages : std::regex_replace(messages, std::regex(R"(\b__generic\b)"), "__gm__");
}

// Ascend C is known by its path, and builds name its folders through links, such as x86_64-linux/asc.
void useRealLibraryPaths(clang::HeaderSearchOptions& search, const std::string& root) {
  for (clang::HeaderSearchOptions::Entry& folder : search.UserEntries) {
    SmallString<0> real;
    if (!sys::fs::real_path(folder.Path, real) && (real == root || real.starts_with(root + "/")))
      folder.Path = real.str();
  }
}

}  // namespace

SourceParser::SourceParser(const clang::CompilerInvocation& invocation, Dialect& dialect,
                           IntrusiveRefCntPtr<vfs::FileSystem> files)
    : invocation_(invocation), dialect_(dialect), realFiles_(std::move(files)) {
  dialect_.launch = launchRequestOf(invocation);
  rewriteWith(LaunchArguments::AsWritten);
  if (const clang::DependencyOutputOptions& wanted = invocation.getDependencyOutputOpts();
      !wanted.OutputFile.empty())
    dependencies_ = std::make_shared<clang::DependencyFileGenerator>(wanted);
}

void SourceParser::rewriteWith(LaunchArguments arguments) {
  arguments_ = arguments;
  files_ = dialect_.plain ? realFiles_ : rewritingFileSystem(realFiles_, dialect_.passes, arguments);
  if (!dialect_.plain)
    dialect_.passes.growthsOf = [arguments](StringRef source) { return growthsOf(source, arguments); };
}

bool SourceParser::canParseAgain() const {
  return sys::fs::is_regular_file(invocation_.getFrontendOpts().Inputs.front().getFile()) &&
         invocation_.getPreprocessorOpts().ImplicitPCHInclude.empty();
}

std::shared_ptr<clang::CompilerInvocation> SourceParser::invocationFor(const Reading& reading) const {
  const bool ownOptions = reading.side && dialect_.deviceInvocation;
  auto invocation =
      std::make_shared<clang::CompilerInvocation>(ownOptions ? *dialect_.deviceInvocation : invocation_);
  invocation->getCodeGenOpts().DebugPrefixMap = invocation_.getCodeGenOpts().DebugPrefixMap;
  invocation->getCodeGenOpts().DebugCompilationDir = invocation_.getCodeGenOpts().DebugCompilationDir;
  clang::PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
  preprocessor.addMacroDef("__NPUSAN__");
  // It is the vendor's half, and Clang cannot pass its own __fp16 by value on this target.
  preprocessor.addMacroDef("__fp16=_Float16");
  if (dialect_.plain) return invocation;
  forgetHeaderFolder(*invocation);
  if (!dialect_.libraryRoot.empty())
    useRealLibraryPaths(invocation->getHeaderSearchOpts(), dialect_.libraryRoot);

  const ChipInfo& chip = infoOf(dialect_.target.chip);
  for (const std::string& macro : macrosOf(chip.chip, reading.side)) preprocessor.addMacroDef(macro);
  if (!reading.withPrelude) return invocation;

  for (std::string& macro : make_first_range(preprocessor.Macros)) macro = rewriteMacroOption(macro);
  preprocessor.addMacroDef("__CCE__");
  preprocessor.addMacroDef("__NPUSAN_ARCH__=" + std::to_string(chip.npuArch));
  preprocessor.addMacroDef("__NPUSAN_SYSTEM_WORKSPACE_MIB__=" +
                           std::to_string(platformFiguresOf(chip.chip).libraryWorkspaceMiB));
  if (reading.gmIsSpace) preprocessor.addMacroDef("__NPUSAN_GM_IS_SPACE__");
  if (reading.side == CoreKind::Cube && chip.compilerClearsWorkspace)
    preprocessor.addMacroDef("__NPUSAN_CLEARS_WORKSPACE__");
  if (dialect_.oneVectorPerCube) preprocessor.addMacroDef("__MIX_CORE_AIC_RATION__=1");
  if (dialect_.passes.sanitize) preprocessor.addMacroDef("__MSTX_DFX_REPORT__");
  preprocessor.Includes.insert(preprocessor.Includes.begin(), dialect_.prelude);
  return invocation;
}

bool SourceParser::runOtherAction(const Reading& reading) const {
  clang::CompilerInstance instance;
  instance.setInvocation(invocationFor(reading));
  instance.createDiagnostics();
  explainMissingHeaders(instance.getDiagnostics(), dialect_.command, errs());
  instance.createFileManager(files_);
  return clang::ExecuteCompilerInvocation(&instance);
}

Parse SourceParser::parse(const Reading& reading) {
  Parse parsed = parseOnce(reading);
  const bool refusedArgument =
      parsed.otherSide.refusedVoidPointer ||
      (dialect_.launch.olderForm && (!parsed.module || !parsed.otherSide.dropped.empty()));
  if (!refusedArgument || arguments_ == LaunchArguments::Converted || !canParseAgain()) return parsed;
  rewriteWith(LaunchArguments::Converted);
  return parseOnce(reading);
}

Parse SourceParser::parseOnce(const Reading& reading) {
  const TimeTraceScope traced("Parse for a side", reading.side ? nameOf(*reading.side) : "Host");
  const std::shared_ptr<clang::CompilerInvocation> invocation = invocationFor(reading);
  invocation->getFrontendOpts().SkipFunctionBodies = !reading.side && !reading.strict;
  invocation->getDependencyOutputOpts().OutputFile.clear();
  clang::CodeGenOptions& codegen = invocation->getCodeGenOpts();
  codegen.DisableLLVMPasses = 1;
  codegen.ClearASTBeforeBackend = 0;
  codegen.DiscardValueNames = 0;  // they tell the user's variables from Clang's
  // It makes Clang show where each variable begins, at -O0 too.
  codegen.SanitizeAddressUseAfterScope = dialect_.passes.sanitize;
  if (dialect_.passes.sanitize && codegen.getDebugInfo() < codegenoptions::DebugLineTablesOnly)
    codegen.setDebugInfo(codegenoptions::DebugLineTablesOnly);
  if (reading.withPrelude && !dialect_.libraryRoot.empty()) {
    const TimeTraceScope finding("Find the precompiled library");
    const std::string header = (dialect_.libraryRoot + "/" + pass::file::kMainHeader).str();
    usePrecompiledLibrary(*invocation, files_, scanLibraryUse(*invocation, files_, header));
  }
  if (reading.side && dialect_.launch.wanted()) appendLaunchPragma(*invocation, *files_);
  clang::DiagnosticOptions& style = invocation->getDiagnosticOpts();
  if (!reading.warns) style.IgnoreWarnings = 1;

  Parse parsed;
  std::string messages;
  raw_string_ostream held(messages);
  held.enable_colors(style.ShowColors != 0);
  clang::CompilerInstance instance;
  instance.setInvocation(invocation);
  instance.createDiagnostics(new clang::TextDiagnosticPrinter(held, &style));
  instance.setVerboseOutputStream(held);
  explainMissingHeaders(instance.getDiagnostics(), dialect_.command, held);
  instance.createFileManager(files_);
  if (dependencies_) instance.addDependencyCollector(dependencies_);
  ParseAction action(context_, dialect_, reading.side, reading.strict, reading.preamble, parsed);
  if (instance.ExecuteAction(action)) parsed.module = action.takeModule();
  if (parsed.module) pass::adoptAnnotations(*parsed.module);
  if (parsed.module) enterWorkspaces(*parsed.module);
  parsed.messages = inDialectsWords(messages);
  return parsed;
}

}  // namespace npusan::driver
