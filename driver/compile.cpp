#include "driver/compile.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/FrontendTool/Utils.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler_pass/ascend_c/library_files.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/debug_paths.h"
#include "driver/command/missing_headers.h"
#include "driver/library/header_cache.h"
#include "driver/parse_action.h"
#include "driver/rewrite.h"
#include "driver/rewriting_files.h"
#include "recorder/base/names.h"
#include "recorder/chip/soc.h"

using namespace llvm;

namespace npusan::driver {
namespace {

// Sites need the files' real paths, so the invocation's mapping of them is put off until sites are made.
void takePrefixMap(clang::CodeGenOptions& codegen, pass::Options& passes) {
  SmallString<0> here;
  if (!sys::fs::equivalent(codegen.DebugCompilationDir, ".") && !sys::fs::current_path(here))
    passes.prefixMap.emplace_back(here.str(), std::exchange(codegen.DebugCompilationDir, here.str().str()));
  append_range(passes.prefixMap, std::exchange(codegen.DebugPrefixMap, {}));
}

class SourceCompiler {
 public:
  SourceCompiler(const clang::CompilerInvocation& invocation, Dialect dialect,
                 IntrusiveRefCntPtr<vfs::FileSystem> files)
      : invocation_(invocation),
        dialect_(std::move(dialect)),
        files_(rewritingFileSystem(std::move(files), dialect_.passes)) {
    dialect_.passes.growthsOf = growthsOf;
  }

  bool run() {
    using namespace clang::frontend;
    if (!is_contained({EmitObj, EmitAssembly, EmitLLVM, EmitBC},
                      invocation_.getFrontendOpts().ProgramAction)) {
      return clang::ExecuteCompilerInvocation(instanceFor(invocationFor(CoreKind::Vector)).get());
    }
    if (dialect_.passes.sanitize) takePrefixMap(invocation_.getCodeGenOpts(), dialect_.passes);
    // The library does not parse as pure host code, so the host shares the vector core's parse.
    const std::unique_ptr<Module> host = parse(CoreKind::Vector);
    if (!host) return false;
    const Chip chip = dialect_.target.chip;
    std::unique_ptr<Module> sides[2];
    StringSet<> kernelsUsing[2];
    for (const CoreKind side : {CoreKind::Vector, CoreKind::Cube}) {
      if (!pass::hasCodeFor(*host, chip, side)) continue;
      std::unique_ptr<Module>& module = sides[indexOf(side)];
      module = side == CoreKind::Vector ? CloneModule(*host) : parse(side);
      if (!module) return false;
      for (const pass::Gap& gap : gaps_[indexOf(side)]) pass::noteGapOnEntry(*module, gap);
      kernelsUsing[indexOf(side)] = pass::buildDeviceSide(*module, chip, side, dialect_.passes);
    }
    pass::buildHostSide(*host, dialect_.target, dialect_.passes, kernelsUsing[0], kernelsUsing[1]);
    for (std::unique_ptr<Module>& side : sides) {
      if (side) pass::linkSides(*host, std::move(side));
    }
    pass::mapDebugPaths(*host, dialect_.passes);
    return generateCode(*host);
  }

 private:
  std::shared_ptr<clang::CompilerInvocation> invocationFor(CoreKind side) const {
    auto invocation = std::make_shared<clang::CompilerInvocation>(invocation_);
    clang::PreprocessorOptions& preprocessor = invocation->getPreprocessorOpts();
    for (const auto& macro : deviceMacrosOf(dialect_.target.chip, side)) preprocessor.addMacroDef(macro);
    for (const char* macro : {"__CCE__", "__NPU_DEVICE__", "__NPUSAN__"}) preprocessor.addMacroDef(macro);
    if (side == CoreKind::Cube && infoOf(dialect_.target.chip).compilerClearsWorkspace)
      preprocessor.addMacroDef("__NPUSAN_CLEARS_WORKSPACE__");
    if (dialect_.passes.sanitize) preprocessor.addMacroDef("__MSTX_DFX_REPORT__");
    preprocessor.Includes.insert(preprocessor.Includes.begin(), dialect_.prelude);
    return invocation;
  }

  std::unique_ptr<clang::CompilerInstance> instanceFor(
      std::shared_ptr<clang::CompilerInvocation> invocation) const {
    auto instance = std::make_unique<clang::CompilerInstance>();
    instance->setInvocation(std::move(invocation));
    instance->createDiagnostics();
    explainMissingHeaders(instance->getDiagnostics(), dialect_.command);
    instance->createFileManager(files_);
    return instance;
  }

  std::unique_ptr<Module> parse(CoreKind side) {
    const TimeTraceScope traced("Parse for a core", nameOf(side));
    std::shared_ptr<clang::CompilerInvocation> invocation = invocationFor(side);
    clang::CodeGenOptions& codegen = invocation->getCodeGenOpts();
    codegen.DisableLLVMPasses = 1;
    codegen.ClearASTBeforeBackend = 0;
    codegen.DiscardValueNames = 0;  // they tell the user's variables from Clang's
    if (dialect_.passes.sanitize && codegen.getDebugInfo() < codegenoptions::DebugLineTablesOnly) {
      codegen.setDebugInfo(codegenoptions::DebugLineTablesOnly);
    }
    if (!dialect_.libraryRoot.empty()) {
      const TimeTraceScope finding("Find the precompiled library");
      const std::string header = (dialect_.libraryRoot + "/" + pass::file::kMainHeader).str();
      usePrecompiledLibrary(*invocation, files_, scanLibraryUse(*invocation, files_, header));
    }
    if (side == CoreKind::Cube) {
      // The first parse has given these.
      invocation->getDiagnosticOpts().IgnoreWarnings = 1;
      invocation->getDependencyOutputOpts() = {};
    } else if (clang::DependencyOutputOptions& wanted = invocation->getDependencyOutputOpts();
               !wanted.OutputFile.empty()) {
      dependencies_ = std::make_shared<clang::DependencyFileGenerator>(wanted);
      wanted.OutputFile.clear();
    }
    const std::unique_ptr<clang::CompilerInstance> instance = instanceFor(invocation);
    if (dependencies_) instance->addDependencyCollector(dependencies_);
    ParseAction action(context_, dialect_, side);
    if (!instance->ExecuteAction(action)) return nullptr;
    std::unique_ptr<Module> module = action.takeModule();
    pass::adoptAnnotations(*module);
    gaps_[indexOf(side)] = std::move(action.gaps);
    return module;
  }

  bool generateCode(const Module& module) const {
    SmallString<0> bitcode;
    raw_svector_ostream stream(bitcode);
    WriteBitcodeToFile(module, stream);
    const std::unique_ptr<MemoryBuffer> buffer =
        MemoryBuffer::getMemBufferCopy(bitcode, module.getSourceFileName());
    auto invocation = std::make_shared<clang::CompilerInvocation>(invocation_);
    invocation->getFrontendOpts().Inputs = {{*buffer, clang::InputKind(clang::Language::LLVM_IR)}};
    invocation->getDependencyOutputOpts() = {};
    return clang::ExecuteCompilerInvocation(instanceFor(invocation).get());
  }

  clang::CompilerInvocation invocation_;
  Dialect dialect_;
  IntrusiveRefCntPtr<vfs::FileSystem> files_;
  LLVMContext context_;
  std::vector<pass::Gap> gaps_[2];
  // One for both parses, as each side may include headers of its own.
  std::shared_ptr<clang::DependencyFileGenerator> dependencies_;
};

}  // namespace

bool compileSource(const clang::CompilerInvocation& invocation, const Dialect& dialect,
                   IntrusiveRefCntPtr<vfs::FileSystem> files) {
  const clang::FrontendOptions& frontend = invocation.getFrontendOpts();
  const bool traces = !frontend.TimeTracePath.empty();
  if (traces) timeTraceProfilerInitialize(frontend.TimeTraceGranularity, "npusan-cc");
  auto compiler = std::make_unique<SourceCompiler>(invocation, dialect, std::move(files));
  const bool compiled = compiler->run();
  if (frontend.DisableFree) BuryPointer(std::move(compiler));  // as Clang does, to save the time
  if (!traces) return compiled;
  Error unwritten = timeTraceProfilerWrite(frontend.TimeTracePath, "");
  timeTraceProfilerCleanup();
  if (unwritten) throw std::runtime_error(toString(std::move(unwritten)));
  return compiled;
}

}  // namespace npusan::driver
