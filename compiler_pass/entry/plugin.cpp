// Loads the passes into clang (-fpass-plugin) or opt (-load-pass-plugin). The whole module is
// taken to be device code. Sites need -g or -gline-tables-only, and telling the user's variables from
// Clang's needs -fno-discard-value-names.
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/PassPlugin.h>
#include <llvm/Support/CommandLine.h>

#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/polling.h"

using namespace llvm;
using namespace npusan::pass;

namespace {

cl::list<std::string> libraryRoots("npusan-library-root",
                                   cl::desc("A folder whose frames are library frames"));

Options options() { return {.sanitize = true, .libraryRoots = libraryRoots}; }

bool addNamedPass(StringRef name, ModulePassManager& passes,
                  ArrayRef<PassBuilder::PipelineElement> /*inner*/) {
  const bool both = name == "npusan";
  if (both || name == "npusan-flatten") passes.addPass(FlattenPass(options()));
  if (both || name == "npusan-instrument") passes.addPass(InstrumentPass(options()));
  if (name == "npusan-lower") passes.addPass(LowerToModelPass(options()));
  return both || is_contained({"npusan-flatten", "npusan-instrument", "npusan-lower"}, name);
}

void registerPasses(PassBuilder& builder) {
  if (PassInstrumentationCallbacks* names = builder.getPassInstrumentationCallbacks()) {
    names->addClassToPassName(FlattenPass::name(), "npusan-flatten");
    names->addClassToPassName(InstrumentPass::name(), "npusan-instrument");
    names->addClassToPassName(LowerToModelPass::name(), "npusan-lower");
  }
  builder.registerAnalysisRegistrationCallback(
      [](FunctionAnalysisManager& analyses) { analyses.registerPass([] { return PollingLoopAnalysis(); }); });
  builder.registerPipelineParsingCallback(addNamedPass);
  // First of all, before an optimisation can remove or merge an access.
  builder.registerPipelineStartEPCallback(
      [](ModulePassManager& passes, OptimizationLevel /*level*/) { addNamedPass("npusan", passes, {}); });
}

}  // namespace

extern "C" [[gnu::visibility("default")]] PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "npusan", NPUSAN_VERSION, registerPasses};
}
