#include "compiler_pass/host/split.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/Regex.h>
#include <llvm/Support/TimeProfiler.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "compiler_pass/ascend_c/library_calls.h"
#include "compiler_pass/ascend_c/tiling_key.h"
#include "compiler_pass/host/host_stacks.h"
#include "compiler_pass/host/host_threads.h"
#include "compiler_pass/host/kernel_list.h"
#include "compiler_pass/host/kernel_names.h"
#include "compiler_pass/host/launch_glue.h"
#include "compiler_pass/ir/accesses.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/polling.h"
#include "compiler_pass/lower/build_options.h"
#include "compiler_pass/lower/counters.h"
#include "compiler_pass/lower/registration.h"
#include "compiler_pass/lower/static_buffers.h"
#include "compiler_pass/lower/unseen_code.h"
#include "compiler_pass/lower/variable_slots.h"
#include "compiler_pass/threads/thread_code.h"
#include "recorder/records/sync.h"

using namespace llvm;

namespace npusan::pass {
namespace {

constexpr StringLiteral kExported = "npusan.exported";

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

bool runsOn(const Function& function, const Target& target, CoreKind side) {
  if (infoOf(target.chip).unifiedCores) return side == CoreKind::Vector;
  const std::optional<LaunchShape> declared = declaredShape(function);
  const std::optional<LaunchShape> shape = declared && isKernel(function) ? declared : target.cores;
  return !shape || shape->perBlock(side) > 0;
}

bool isEntryToDevice(const Function& function) {
  return !function.isDeclaration() && (isKernel(function) || isExportedDeviceFunction(function));
}

void internalize(GlobalObject& object) {
  object.setComdat(nullptr);
  object.setLinkage(GlobalValue::InternalLinkage);
}

// Per-core and inline variables are shared by the files of one side. An ordinary global stays
// the host's, which initialises it, unless the host never sees its definition.
void separateVariable(GlobalVariable& variable, const Module& host, CoreKind side) {
  if (variable.hasLocalLinkage()) return;
  variable.setComdat(nullptr);
  if (isPerCore(variable) || variable.hasLinkOnceLinkage() || variable.getAddressSpace() != 0) {
    variable.setName(variable.getName() + suffixOf(side));
  } else if (const GlobalVariable* hosts = host.getNamedGlobal(variable.getName());
             variable.hasInitializer() && (hosts == nullptr || hosts->isDeclaration())) {
    variable.setLinkage(GlobalValue::WeakAnyLinkage);
  } else {
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
}

void keepDeviceCode(Module& module, const Module& host, const Target& target, CoreKind side) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals())) {
    if (variable.hasAppendingLinkage()) {
      variable.eraseFromParent();  // constructors and llvm.used belong to the host
    } else {
      separateVariable(variable, host, side);
    }
  }
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  module.setModuleInlineAsm("");
  for (Function& function : module) {
    if (isKernel(function) && !function.isDeclaration() && runsOn(function, target, side)) {
      if (!function.isDiscardableIfUnused()) function.addFnAttr(kExported);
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
  if (side == CoreKind::Vector && hasThreads(kernel)) return true;
  return any_of(instructions(kernel), [side](const Instruction& instruction) {
    const table::Overload* intrinsic = intrinsicOf(instruction);
    if (intrinsic == nullptr) return false;
    // The library's DataCopy picks its path at run time, so each side holds copies it never runs.
    if (side == CoreKind::Cube) return intrinsic->row->pipe == Pipe::M;
    return intrinsic->row->pipe == Pipe::V || intrinsic->row->name.starts_with("copy_ubuf_to_gm") ||
           intrinsic->form->family == CrossCoreWait::kName;
  });
}

LaunchShape shapeOf(const DeviceKernel& kernel, const Target& target) {
  const ChipInfo& chip = infoOf(target.chip);
  if (chip.unifiedCores) return {0, 0, 1};
  const size_t vector = indexOf(CoreKind::Vector);
  const bool onCube = kernel.usesOwnInstructions[indexOf(CoreKind::Cube)] || !kernel.exists[vector];
  const u8 vectors = kernel.usesOwnInstructions[vector] ? chip.vectorsPerCube : 0;
  return kernel.declared.value_or(
      target.cores.value_or(onCube ? LaunchShape{0, 1, vectors} : LaunchShape{0, 0, 1}));
}

// Conditional compilation can hide a kernel's definition from the host.
void addMissingKernels(Module& host, const DeviceKernels& kernels) {
  StringMap<Function*> known;
  for (Function& function : make_filter_range(host, isKernel)) known[portableNameOf(function)] = &function;
  for (const auto& [name, kernel] : kernels) {
    Function* stub = known.lookup(name);
    if (!kernel.exported || (stub != nullptr && !stub->isDeclaration())) continue;
    const Function& device = *kernel.definition;
    if (stub == nullptr) {
      stub = Function::Create(device.getFunctionType(), GlobalValue::ExternalLinkage, device.getName(), host);
      stub->setAttributes(device.getAttributes());
    }
    IRBuilder<>(BasicBlock::Create(host.getContext(), "", stub)).CreateUnreachable();
  }
}

Error makeLaunchStub(Function& function, const Target& target, const Options& options,
                     const DeviceKernels& kernels) {
  const std::string name = portableNameOf(function);
  const auto* found = kernels.find(name);
  if (found == kernels.end()) {
    return createStringError("only the host sees kernel '" + name +
                             "'; define or instantiate it where device code is compiled too");
  }
  const DeviceKernel& kernel = found->second;
  if (argumentBytesOf(function) != argumentBytesOf(*kernel.definition))
    return createStringError("the arguments of kernel '" + name + "' differ in size between host and device");
  const LaunchShape shape = shapeOf(kernel, target);
  for (const CoreKind side : {CoreKind::Vector, CoreKind::Cube}) {
    if (shape.perBlock(side) > 0 && !kernel.exists[indexOf(side)]) addIdleEntry(function, side);
  }
  const ReservedUb reserved = infoOf(target.chip).reservedUbKiB;
  const KernelTraits traits{
      shape,
      target.chip,
      options.sanitize,
      target.autoSync,
      !target.writesBackAtEnd,
      target.stackBytes,
      1024 * ((target.freesLibraryUb ? 0 : reserved.library) + (target.freesSpillUb ? 0 : reserved.spills)),
      kernel.threads};
  listKernel(function, replaceWithLaunchStub(function, traits), *kernel.definition);
  return Error::success();
}

}  // namespace

CoreKind firstSideOf(const Target& target) {
  const bool cubeOnly = target.cores && target.cores->vectorsPerBlock == 0;
  return cubeOnly && !infoOf(target.chip).unifiedCores ? CoreKind::Cube : CoreKind::Vector;
}

bool hasDeviceCode(const Module& module) { return any_of(module, isEntryToDevice); }

bool hasCodeFor(const Module& module, const Target& target, CoreKind side) {
  return infoOf(target.chip).has(side) && any_of(module, [&](const Function& function) {
           return isEntryToDevice(function) && runsOn(function, target, side);
         });
}

void buildDeviceSide(Module& module, const Module& host, const Target& target, CoreKind side,
                     const Options& options, DeviceKernels& kernels) {
  const TimeTraceScope traced("Build a device side");
  const Chip chip = target.chip;
  watchTilingKey(module, options);
  adoptGenericUb(module);
  keepDeviceCode(module, host, target, side);
  if (infoOf(chip).compilerClearsWorkspace && side == CoreKind::Cube) clearMatmulWorkspace(module);
  rememberParameters(module);
  // What nothing calls counts as never run. Lambdas and constexpr functions show only by being called.
  Counters counters(options);
  for (Function& function : module) {
    if (options.sanitize && isDeviceFunction(function) && !isKernel(function)) counters.mark(function);
  }
  runPasses(module, GlobalDCEPass());
  for (Function& function : module) {
    if (options.sanitize) counters.mark(function);
  }
  runPasses(module, FlattenPass(options));
  lowerAsserts(module);
  prepareThreadCode(module, options);
  if (any_of(module, isThreadCode)) runPasses(module, GlobalDCEPass());
  if (target.maintainsCache) maintainDataCache(module);
  if (options.sanitize) {
    markDeepStacks(module, target.stackBytes != 0 ? target.stackBytes : kDefaultChipStackBytes);
    runPasses(module, InstrumentPass(options), LowerToModelPass(options));
  } else {
    runPasses(module, LowerToModelPass(options));
  }
  registerDeviceCode(module, chip);
  watchForUnseenCode(module, options);
  counters.lower(module);
  keepVariablesInSlots(module);

  for (Function& function : module) {
    if (!isKernel(function) || function.isDeclaration() || function.hasLocalLinkage()) continue;
    DeviceKernel& kernel = kernels[portableNameOf(function)];
    // Instances of a template that differ by __gm__ alone are one kernel to the host.
    if (!std::exchange(kernel.exists[indexOf(side)], true)) addCoreEntry(function, side);
    if (!kernel.declared) kernel.declared = declaredShape(function);
    kernel.usesOwnInstructions[indexOf(side)] = reachesOwnInstructions(function, side);
    kernel.definition = &function;
    if (side == CoreKind::Vector) {
      kernel.threads = {hasThreads(function), staticUbBytesOf(function),
                        isThreadCode(function) ? launchBoundsOf(function) : 0};
    }
    kernel.exported = function.hasFnAttribute(kExported);
    internalize(function);
  }
}

Error buildHostSide(Module& module, const Target& target, const Options& options,
                    const DeviceKernels& kernels) {
  addMissingKernels(module, kernels);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (isKernel(function)) {
      if (Error mismatch = makeLaunchStub(function, target, options, kernels)) return mismatch;
    }
    // A kernel binary has no host code. It is entered through the list of its kernels.
    if (target.makesBinary || isExportedDeviceFunction(function)) internalize(function);
  }
  shareTilingKey(module);
  runPasses(module, GlobalDCEPass());
  if (options.sanitize) {
    recordHostStacks(module, options);
    markHostSynchronisation(module);
  }
  nameHostCopies(module);
  giveStubsPortableNames(module);
  return Error::success();
}

void buildPlainCode(Module& module, const Options& options) {
  static const Regex kRuntimeCall("^(acl|rt[A-Z]|Hccl)");
  const auto isRuntimes = [](const Function& it) {
    return it.isDeclaration() && kRuntimeCall.match(it.getName());
  };
  if (!options.sanitize || none_of(module, isRuntimes)) return;
  recordHostStacks(module, options);
  markHostSynchronisation(module);
  if (Function* start = module.getFunction("__npusan_register_sites"))
    start->setName("__npusan_register_host_sites");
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
