#include "driver/compile.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/FrontendTool/Utils.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Support/WithColor.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler_pass/host/kernel_names.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/debug_paths.h"
#include "driver/launch/launch_module.h"
#include "driver/rewriting_files.h"
#include "driver/source_parser.h"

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

// Shows Clang's messages.
std::unique_ptr<Module> accept(Parse parsed) {
  errs() << parsed.messages;
  if (parsed.module) {
    for (const pass::Gap& gap : parsed.gaps) pass::noteGapOnEntry(*parsed.module, gap);
  }
  return std::move(parsed.module);
}

// Ascend C must be told so by a macro, or its Matmul server waits for a second vector core.
bool pairsCoresOneToOne(const Module& module) {
  bool found = false;
  for (const Function& kernel : make_filter_range(module, pass::isKernel)) {
    const std::optional<LaunchShape> shape = pass::declaredShape(kernel);
    if (!shape || shape->vectorsPerBlock > 1) return false;
    found |= shape->cubesPerBlock > 0 && shape->vectorsPerBlock > 0;
  }
  return found;
}

class SourceCompiler {
 public:
  SourceCompiler(const clang::CompilerInvocation& invocation, Dialect dialect,
                 IntrusiveRefCntPtr<vfs::FileSystem> files)
      : invocation_(invocation),
        dialect_(std::move(dialect)),
        parser_(invocation_, dialect_, std::move(files)) {}

  bool run() {
    using namespace clang::frontend;
    const CoreKind first = pass::firstSideOf(dialect_.target);
    const ActionKind action = invocation_.getFrontendOpts().ProgramAction;
    if (!is_contained({EmitObj, EmitAssembly, EmitLLVM, EmitBC, ParseSyntaxOnly}, action))
      return parser_.runOtherAction({.side = first});
    if (dialect_.passes.sanitize) takePrefixMap(invocation_.getCodeGenOpts(), dialect_.passes);
    const bool parsed = dialect_.plain ? adoptHost(parser_.parse(kPlain)) : parseSides(first);
    parser_.stopExpecting();
    return parsed && (action == ParseSyntaxOnly || (buildSides() && generateCode()));
  }

 private:
  static constexpr Reading kPlain{.withPrelude = false, .strict = true};

  bool adoptHost(Parse parsed) { return (host_ = accept(std::move(parsed))) != nullptr; }

  // Only the first parse can tell, so this goes by the words of the main file.
  std::vector<Reading> likelyReadingsAfter(CoreKind first) const {
    if (!parser_.canParseAgain() || dialect_.libraryRoot.empty()) return {};
    const auto file = MemoryBuffer::getFile(invocation_.getFrontendOpts().Inputs.front().getFile());
    const auto says = [&file](std::initializer_list<StringRef> words) {
      return file && any_of(words, [&file](StringRef word) { return (*file)->getBuffer().contains(word); });
    };
    const pass::Target& target = dialect_.target;
    const bool staysOffCube =
        says({"__vector__", "_AIV_ONLY"}) || (target.cores && target.cores->cubesPerBlock == 0);
    std::vector<Reading> readings;
    if (first == CoreKind::Vector && infoOf(target.chip).has(CoreKind::Cube) &&
        !infoOf(target.chip).unifiedCores && (says({"__cube__", "__mix__", "_MIX_"}) || !staysOffCube))
      readings.push_back({.side = CoreKind::Cube, .warns = false});
    if (!target.makesBinary &&
        (dialect_.deviceInvocation || says({"__NPU_ARCH__", "__NPU_HOST__", "__CCE_AICORE__"})))
      readings.push_back({.warns = false});
    return readings;
  }

  bool parseSides(CoreKind first) {
    parser_.expect(likelyReadingsAfter(first));
    Parse device = parseDevice({.side = first, .strict = !parser_.canParseAgain()});
    if (device.module && first == CoreKind::Vector && mayHideKernels(device, CoreKind::Cube) &&
        !pass::hasDeviceCode(*device.module)) {
      if (Parse cube = parseDevice({.side = CoreKind::Cube});
          !cube.module || pass::hasDeviceCode(*cube.module)) {
        first = CoreKind::Cube;
        device = std::move(cube);
      }
    }
    if (device.module && !dialect_.libraryRoot.empty() && parser_.canParseAgain() &&
        pairsCoresOneToOne(*device.module)) {
      dialect_.oneVectorPerCube = true;
      device = parseDevice({.side = first});
    }
    if (device.module) launchFunctions_ = takeLaunchFunctions(*device.module);
    // Most sources read the same on the host, which then needs no parse of its own. A kernel binary has no
    // host code.
    const bool hostDiffers = parser_.canParseAgain() && !dialect_.target.makesBinary &&
                             (!device.module || device.macros.asksForSide || dialect_.deviceInvocation ||
                              !device.otherSide.dropped.empty() || pass::hostSymbolsShowGm(*device.module));
    if (hostDiffers && !device.macros.usesDialect) {
      if (Parse plain = parser_.parse(kPlain); plain.module && !pass::hasDeviceCode(*plain.module))
        return adoptHost(std::move(plain));
    }
    if (!device.module && !device.otherSide.dropped.empty()) return showHiddenErrors(first), false;
    if (!device.module) return errs() << device.messages, false;
    if (hostDiffers) {
      if (!parseHost(device.kernelDeclarations)) return false;
    } else {
      host_ = CloneModule(*device.module);
    }
    const CoreKind second = first == CoreKind::Vector ? CoreKind::Cube : CoreKind::Vector;
    const bool needsSecond = pass::hasCodeFor(*device.module, dialect_.target, second) ||
                             (hostDiffers && pass::hasCodeFor(*host_, dialect_.target, second));
    const bool looksAtSecond = needsSecond || mayHideKernels(device, second);
    adoptDevice(first, std::move(device));
    if (!looksAtSecond) return true;
    // Kernels for one kind of core need not compile for the other.
    Parse other = parseDevice({.side = second, .warns = false});
    return (!needsSecond && !other.module) || adoptDevice(second, std::move(other));
  }

  // Conditional compilation can show a kernel to one kind of core only.
  bool mayHideKernels(const Parse& first, CoreKind other) const {
    const pass::Target& target = dialect_.target;
    return (target.makesBinary || first.macros.asksForCube) && parser_.canParseAgain() &&
           infoOf(target.chip).has(other) && (!target.cores || target.cores->perBlock(other) > 0);
  }

  // The vendor's compiler copies structs out of GM, which Clang cannot do across address spaces. A source
  // that selects no template by __gm__ means the same without it.
  Parse parseDevice(Reading reading) {
    Parse parsed = parser_.parse(reading);
    if (parsed.module || parsed.macros.gmInTemplateArgument ||
        !StringRef(parsed.messages).contains("__gm__") || !parser_.canParseAgain())
      return parsed;
    reading.gmIsSpace = false;
    Parse merged = parser_.parse(reading);
    return merged.module ? std::move(merged) : std::move(parsed);
  }

  bool parseHost(StringRef kernelDeclarations) {
    Parse parsed = parser_.parse({.warns = false});
    // The older ascendc_library lets host code launch a kernel that only the cores see.
    if (!parsed.module && dialect_.launch.olderForm && !kernelDeclarations.empty()) {
      if (Parse told = parser_.parse({.warns = false, .preamble = kernelDeclarations}); told.module)
        parsed = std::move(told);
    }
    // Some declarations may differ by __gm__ alone.
    if (!parsed.module) {
      if (Parse apart = parser_.parse({.gmIsSpace = true, .warns = false}); apart.module)
        parsed = std::move(apart);
    }
    return adoptHost(std::move(parsed));
  }

  bool adoptDevice(CoreKind side, Parse parsed) {
    dropped_[indexOf(side)] = std::move(parsed.otherSide.dropped);
    return (devices_[indexOf(side)] = accept(std::move(parsed))) != nullptr;
  }

  bool buildSides() {
    if (dialect_.plain) {
      pass::buildPlainCode(*host_, dialect_.passes);
      return pass::mapDebugPaths(*host_, dialect_.passes), true;
    }
    pass::DeviceKernels kernels;
    for (const CoreKind side : {CoreKind::Vector, CoreKind::Cube}) {
      std::unique_ptr<Module>& module = devices_[indexOf(side)];
      if (module && !pass::hasCodeFor(*module, dialect_.target, side)) module.reset();
      if (!module) continue;
      pass::buildDeviceSide(*module, *host_, dialect_.target, side, dialect_.passes, kernels);
      if (pass::callsAnyOf(*module, dropped_[indexOf(side)])) return showHiddenErrors(side), false;
    }
    if (Error mismatch = pass::buildHostSide(*host_, dialect_.target, dialect_.passes, kernels)) {
      for (const CoreKind side : {CoreKind::Vector, CoreKind::Cube}) {
        if (!dropped_[indexOf(side)].empty()) showHiddenErrors(side);
      }
      WithColor::error(errs(), host_->getSourceFileName()) << toString(std::move(mismatch)) << "\n";
      return false;
    }
    if (launchFunctions_)
      addLaunchFunctions(*host_, std::move(launchFunctions_), dialect_.target, dialect_.passes, kernels);
    for (std::unique_ptr<Module>& module : devices_) {
      if (module) pass::linkSides(*host_, std::move(module));
    }
    pass::mapDebugPaths(*host_, dialect_.passes);
    return true;
  }

  void showHiddenErrors(CoreKind side) {
    accept(parser_.parse({.side = side, .strict = true, .warns = false}));
  }

  bool generateCode() const {
    SmallString<0> bitcode;
    raw_svector_ostream stream(bitcode);
    WriteBitcodeToFile(*host_, stream);
    const std::unique_ptr<MemoryBuffer> buffer =
        MemoryBuffer::getMemBufferCopy(bitcode, host_->getSourceFileName());
    auto invocation = std::make_shared<clang::CompilerInvocation>(invocation_);
    invocation->getFrontendOpts().Inputs = {{*buffer, clang::InputKind(clang::Language::LLVM_IR)}};
    invocation->getDependencyOutputOpts() = {};
    clang::CompilerInstance instance;
    instance.setInvocation(std::move(invocation));
    instance.createDiagnostics();
    return clang::ExecuteCompilerInvocation(&instance);
  }

  clang::CompilerInvocation invocation_;
  Dialect dialect_;
  SourceParser parser_;
  std::unique_ptr<Module> host_;
  std::unique_ptr<Module> launchFunctions_;
  std::unique_ptr<Module> devices_[2];
  StringSet<> dropped_[2];
};

}  // namespace

bool compileSource(const clang::CompilerInvocation& invocation, const Dialect& dialect,
                   IntrusiveRefCntPtr<vfs::FileSystem> files) {
  const clang::FrontendOptions& frontend = invocation.getFrontendOpts();
  const bool traces = !frontend.TimeTracePath.empty();
  if (traces) timeTraceProfilerInitialize(frontend.TimeTraceGranularity, "npusan-cc");
  // The preprocessor writes UTF-8.
  if (!frontend.DashX.isPreprocessed()) files = convertingFileSystem(std::move(files), dialect.passes);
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
