#include "compiler_pass/host/split.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "compiler_pass/ascend_c/library_calls.h"
#include "compiler_pass/ascend_c/tiling_key.h"
#include "compiler_pass/host/host_stacks.h"
#include "compiler_pass/host/host_threads.h"
#include "compiler_pass/host/launch_glue.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/polling.h"
#include "compiler_pass/lower/registration.h"
#include "compiler_pass/lower/unseen_code.h"
#include "recorder/records/sync.h"

using namespace llvm;

namespace npusan::pass {
namespace {

template <class... Passes>
void runPasses(Module& module, Passes... passes) {
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  PassBuilder builder;
  builder.registerModuleAnalyses(modules);
  builder.registerFunctionAnalyses(functions);
  functions.registerPass([] { return PollingLoopAnalysis(); });
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager manager;
  (manager.addPass(std::move(passes)), ...);
  manager.run(module, modules);
}

bool runsOn(const Function& kernel, Chip chip, CoreKind side) {
  if (infoOf(chip).unifiedCores) return side == CoreKind::Vector;
  const std::optional<LaunchShape> shape = declaredShape(kernel);
  return !shape || shape->perBlock(side) > 0;
}

void internalize(GlobalObject& object) {
  object.setComdat(nullptr);
  object.setLinkage(GlobalValue::InternalLinkage);
}

// Per-core and inline variables are shared by the files of one side. An ordinary global stays
// the host's, which initialises it.
void separateVariable(GlobalVariable& variable, CoreKind side) {
  if (variable.hasLocalLinkage()) return;
  variable.setComdat(nullptr);
  if (isPerCore(variable) || variable.hasLinkOnceLinkage() || variable.getAddressSpace() != 0) {
    variable.setName(variable.getName() + suffixOf(side));
  } else {
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
}

void keepDeviceCode(Module& module, Chip chip, CoreKind side) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.hasAppendingLinkage()) {
      variable.eraseFromParent();  // constructors and llvm.used belong to the host
    } else {
      separateVariable(variable, side);
    }
  }
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  module.setModuleInlineAsm("");
  for (Function& function : module) {
    if (isKernel(function) && !function.isDeclaration() && runsOn(function, chip, side)) {
      function.setComdat(nullptr);
      function.setLinkage(GlobalValue::ExternalLinkage);
    } else if (isExportedDeviceFunction(function)) {
      function.setComdat(nullptr);
      function.setName(function.getName() + suffixOf(side));
    } else if (!function.isDeclaration()) {
      internalize(function);
    }
  }
}

bool reachesOwnInstructions(Function& kernel, CoreKind side) {
  return any_of(instructions(kernel), [side](const Instruction& instruction) {
    const table::Overload* intrinsic = intrinsicOf(instruction);
    if (intrinsic == nullptr) return false;
    // The library's DataCopy picks its path at run time, so each side holds copies it never runs.
    if (side == CoreKind::Cube) return intrinsic->row->pipe == Pipe::M;
    return intrinsic->row->pipe == Pipe::V || intrinsic->row->name.starts_with("copy_ubuf_to_gm") ||
           intrinsic->form->family == CrossCoreWait::kName;
  });
}

LaunchShape shapeOf(const Function& kernel, Chip chip, bool usesVector, bool usesCube) {
  if (infoOf(chip).unifiedCores) return {0, 0, 1};
  const LaunchShape inferred =
      !usesCube ? LaunchShape{0, 0, 1}
                : LaunchShape{0, 1, static_cast<u8>(usesVector ? infoOf(chip).vectorsPerCube : 0)};
  return declaredShape(kernel).value_or(inferred);
}

}  // namespace

bool hasCodeFor(const Module& module, Chip chip, CoreKind side) {
  if (!infoOf(chip).has(side)) return false;
  return any_of(module, [&](const Function& function) {
    return !function.isDeclaration() &&
           (isKernel(function) ? runsOn(function, chip, side) : isExportedDeviceFunction(function));
  });
}

StringSet<> buildDeviceSide(Module& module, Chip chip, CoreKind side, const Options& options) {
  const TimeTraceScope traced("Build a device side");
  watchTilingKey(module, options);
  keepDeviceCode(module, chip, side);
  if (infoOf(chip).compilerClearsWorkspace && side == CoreKind::Cube) clearMatmulWorkspace(module);
  runPasses(module, GlobalDCEPass(), FlattenPass(options));
  lowerAsserts(module);
  if (options.sanitize) {
    runPasses(module, InstrumentPass(options), LowerToModelPass(options));
  } else {
    runPasses(module, LowerToModelPass(options));
  }
  registerDeviceCode(module, chip);
  watchForUnseenCode(module, options);

  StringSet<> usingThisSide;
  for (Function& kernel : module) {
    if (!isKernel(kernel) || kernel.isDeclaration() || kernel.hasLocalLinkage()) continue;
    if (reachesOwnInstructions(kernel, side)) usingThisSide.insert(kernel.getName());
    addCoreEntry(kernel, side);
    internalize(kernel);
  }
  return usingThisSide;
}

void buildHostSide(Module& module, const Target& target, const Options& options,
                   const StringSet<>& usingVector, const StringSet<>& usingCube) {
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (isKernel(function)) {
      const StringRef name = function.getName();
      const LaunchShape shape =
          shapeOf(function, target.chip, usingVector.contains(name), usingCube.contains(name));
      replaceWithLaunchStub(function, {shape, target.chip, options.sanitize, target.autoSync});
    } else if (isExportedDeviceFunction(function)) {
      internalize(function);
    }
  }
  shareTilingKey(module);
  runPasses(module, GlobalDCEPass());
  if (options.sanitize) {
    recordHostStacks(module, options);
    markHostSynchronisation(module);
  }
  nameHostCopies(module);
}

void linkSides(Module& host, std::unique_ptr<Module> device) {
  registerReachedData(host, *device);
  // The entries met their stubs by name, and two files may each have a static kernel of that name.
  SmallVector<std::string> entries;
  for (const Function& function : *device) {
    if (isCoreEntry(function)) entries.push_back(function.getName().str());
  }
  if (Linker::linkModules(host, std::move(device)))
    report_fatal_error("cannot link device code to host code");
  for (const std::string& name : entries) internalize(*host.getFunction(name));
}

}  // namespace npusan::pass
