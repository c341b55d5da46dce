#include "driver/source_parser.h"

#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/TimeProfiler.h>

#include <regex>

#include "compiler_pass/ascend_c/library_files.h"
#include "compiler_pass/ir/annotations.h"
#include "driver/command/missing_headers.h"
#include "driver/launch/launch_module.h"
#include "driver/preprocessed_sides.h"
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

// To Clang, the first line of the source includes the precompiled lines.
std::string withoutOwnInclusion(StringRef messages, StringRef source) {
  const std::string start = ("In file included from " + source + ":").str();
  SmallVector<StringRef> lines;
  for (const StringRef line : split(messages, '\n')) {
    const StringRef plain = line.starts_with("\033[") ? line.split('m').second : line;
    if (!lines.empty() && lines.back() == start + "1:" &&
        (line.starts_with(start) || plain.starts_with((source + ":").str())))
      lines.pop_back();
    lines.push_back(line);
  }
  return join(lines, "\n");
}

// Ascend C is known by its path, and builds name its folders through links, such as x86_64-linux/asc.
void useRealLibraryPaths(clang::HeaderSearchOptions& search, const std::string& root) {
  for (clang::HeaderSearchOptions::Entry& folder : search.UserEntries) {
    SmallString<0> real;
    if (!sys::fs::real_path(folder.Path, real) && (real == root || real.starts_with(root + "/")))
      folder.Path = real.str();
  }
}

void appendToMainFile(clang::CompilerInvocation& invocation, vfs::FileSystem& files, StringRef text) {
  // If it is missing, Clang reports that.
  if (const auto source = files.getBufferForFile(invocation.getFrontendOpts().Inputs.front().getFile()))
    replaceMainFile(invocation, ((*source)->getBuffer() + text).str());
}

// As Clang does, which does not know of the warnings in a precompiled header.
void summarise(unsigned warnings, unsigned errors, raw_ostream& out) {
  ListSeparator both(" and ");
  for (const auto& [count, noun] : {std::pair(warnings, " warning"), std::pair(errors, " error")}) {
    if (count > 0) out << both << count << noun << (count > 1 ? "s" : "");
  }
  if (warnings + errors > 0) out << " generated.\n";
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

void SourceParser::accountForOtherSides(clang::CompilerInvocation& invocation, Side shown) const {
  const clang::PreprocessorOutputOptions& style = invocation.getPreprocessorOutputOpts();
  // `npusan op` wants only the text.
  const bool marksLines =
      invocation.getFrontendOpts().ProgramAction == clang::frontend::PrintPreprocessedInput &&
      style.ShowCPP != 0 && style.ShowLineMarkers != 0 && dialect_.passes.ownSources.empty();
  const bool listsOnly = invocation.getFrontendOpts().ProgramAction == clang::frontend::RunPreprocessorOnly;
  if (dialect_.plain || !canParseAgain() || (!marksLines && !listsOnly)) return;
  PreprocessedSides others;
  for (const Side side : {Side(), Side(CoreKind::Vector), Side(CoreKind::Cube)}) {
    if (side != shown && (!side || infoOf(dialect_.target.chip).has(*side)))
      others.read(invocationFor({.side = side}), files_);
  }
  if (marksLines) appendToMainFile(invocation, *files_, others.summary());
  if (!dependencies_) return;
  dependOn(invocation.getFrontendOpts().Inputs.front().getFile());
  others.addTo(*dependencies_);
}

bool SourceParser::runOtherAction(const Reading& reading) const {
  const std::shared_ptr<clang::CompilerInvocation> invocation = invocationFor(reading);
  accountForOtherSides(*invocation, reading.side);
  invocation->getDependencyOutputOpts().OutputFile.clear();
  clang::CompilerInstance instance;
  instance.setInvocation(invocation);
  instance.createDiagnostics();
  explainMissingHeaders(instance.getDiagnostics(), dialect_.command, !dialect_.libraryRoot.empty(), errs());
  instance.createFileManager(files_);
  if (dependencies_) instance.addDependencyCollector(dependencies_);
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

std::shared_ptr<clang::CompilerInvocation> SourceParser::parsingInvocation(const Reading& reading) const {
  std::shared_ptr<clang::CompilerInvocation> invocation = invocationFor(reading);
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
  if (!reading.warns) invocation->getDiagnosticOpts().IgnoreWarnings = 1;
  return invocation;
}

HeadStart SourceParser::precompile(clang::CompilerInvocation& invocation, const Reading& reading,
                                   Parse& parsed) {
  if (!reading.withPrelude || !canParseAgain()) return {};
  const TimeTraceScope traced("Find the precompiled headers");
  const CacheUser user{files_, dialect_.passes.charset + " " + join(dialect_.passes.libraryRoots, ":"),
                       readSince_, [this] { precompileExpected(); }};
  std::optional<LibraryUse> use;
  const auto scan = [&] {
    if (!use && !dialect_.libraryRoot.empty())
      use = scanLibraryUse(invocation, files_, (dialect_.libraryRoot + "/" + pass::file::kMainHeader).str());
    return use.value_or(LibraryUse{});
  };
  // Launch functions are made only for the kernels that the parse itself meets.
  if (!reading.strict && reading.preamble.empty() && !dialect_.launch.wanted()) {
    if (auto start =
            skipLeadingIncludes(invocation, {dialect_, reading.side, arguments_, scan, user}, parsed))
      return std::move(*start);
  }
  const SharedHeader shared = sharedHeaderFor(invocation, scan(), user);
  shared.dropObeyedMacros(invocation);
  return {shared.chain};
}

void SourceParser::precompileExpected() {
  const std::vector<Reading> readings = std::exchange(expected_, {});
  if (readings.empty()) return;
  helper_.emplace([&] {
    for (const Reading& reading : readings) {
      Parse unused;
      precompile(*parsingInvocation(reading), reading, unused);
    }
  });
}

// For the guard of the outputs and for the dependency file, which see no parse of these.
void SourceParser::noteInputs(const HeadStart& start) {
  for (const std::string& path : start.chain.sources()) {
    if (!dialect_.passes.isLibraryPath(path)) std::ignore = realFiles_->openFileForRead(path);
  }
  if (!dependencies_ || start.chain.headers().empty()) return;
  dependOn(invocation_.getFrontendOpts().Inputs.front().getFile());
  for (const std::string& path : start.probedFiles) dependOn(path);
}

// -MP takes the first for the source.
void SourceParser::dependOn(StringRef path) const {
  dependencies_->maybeAddDependency(sys::path::remove_leading_dotslash(path), false, false, false, false);
}

Parse SourceParser::parseOnce(const Reading& reading) {
  const TimeTraceScope traced("Parse for a side", reading.side ? nameOf(*reading.side) : "Host");
  const std::shared_ptr<clang::CompilerInvocation> invocation = parsingInvocation(reading);
  Parse parsed;
  const HeadStart start = precompile(*invocation, reading, parsed);
  expected_.clear();
  noteInputs(start);
  if (reading.side && dialect_.launch.wanted()) appendToMainFile(*invocation, *files_, kLaunchPragma);

  clang::DiagnosticOptions& style = invocation->getDiagnosticOpts();
  raw_string_ostream held(parsed.messages);
  held.enable_colors(style.ShowColors != 0);
  clang::CompilerInstance instance;
  instance.setInvocation(invocation);
  instance.createDiagnostics(new clang::TextDiagnosticPrinter(held, &style));
  instance.setVerboseOutputStream(parsed.warnings == 0 ? held : nulls());
  explainMissingHeaders(instance.getDiagnostics(), dialect_.command, !dialect_.libraryRoot.empty(), held);
  instance.createFileManager(start.chain.attachTo(*invocation, files_));
  if (dependencies_) instance.addDependencyCollector(dependencies_);
  ParseAction action(context_, dialect_, reading.side, reading.strict, reading.preamble, parsed);
  if (instance.ExecuteAction(action)) parsed.module = action.takeModule();
  if (const clang::DiagnosticConsumer& counts = instance.getDiagnosticClient();
      parsed.warnings > 0 && style.ShowCarets)
    summarise(parsed.warnings + counts.getNumWarnings(), counts.getNumErrors(), held);
  if (parsed.module) pass::adoptAnnotations(*parsed.module);
  if (parsed.module) enterWorkspaces(*parsed.module);
  if (invocation->getPreprocessorOpts().PrecompiledPreambleBytes.first != 0)
    parsed.messages =
        withoutOwnInclusion(parsed.messages, invocation->getFrontendOpts().Inputs.front().getFile());
  parsed.messages = inDialectsWords(parsed.messages);
  return parsed;
}

}  // namespace npusan::driver
