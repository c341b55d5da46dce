#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler_pass/ascend_c/library_traits.h"
#include "compiler_pass/ascend_c/resource_marks.h"
#include "compiler_pass/ascend_c/tensor_calls.h"
#include "compiler_pass/instrument/referents.h"
#include "compiler_pass/instrument/unset_values.h"
#include "compiler_pass/ir/annotations.h"
#include "compiler_pass/ir/passes.h"
#include "compiler_pass/ir/sites.h"
#include "compiler_pass/marks/narrowing.h"
#include "compiler_pass/marks/provenance.h"
#include "compiler_pass/marks/vector_functions.h"
#include "compiler_pass/pto/tiles.h"

using namespace llvm;

namespace npusan::pass {
namespace {

// Device code cannot throw, and the locations of a library's variables would be copied at every inlined call.
void prepare(Function& function, bool keepsVariables) {
  for (BasicBlock& block : function) {
    if (auto* invoke = dyn_cast<InvokeInst>(block.getTerminator())) changeToCall(invoke);
    if (keepsVariables) continue;
    for (Instruction& instruction : block) instruction.dropDbgRecords();
  }
  EliminateUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
  function.setDoesNotThrow();
}

// Each level of inlining would make every name longer, and then unique.
void dropNames(Function& function) {
  for (BasicBlock& block : function) {
    block.setName("");
    for (Instruction& instruction : block) instruction.setName("");
  }
}

// Callees before callers, and whether each can reach itself.
std::vector<std::pair<Function*, bool>> bottomUp(Module& module) {
  CallGraph graph(module);
  std::vector<std::pair<Function*, bool>> order;
  for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component) {
    for (const CallGraphNode* node : *component) {
      Function* function = node->getFunction();
      if (function != nullptr && !function->isDeclaration())
        order.emplace_back(function, component.hasCycle());
    }
  }
  return order;
}

void inlineCalls(Function& caller, const DenseSet<const Function*>& flattened) {
  SmallVector<CallBase*> calls;
  for (Instruction& instruction : instructions(caller)) {
    auto* call = dyn_cast<CallBase>(&instruction);
    if (call != nullptr && flattened.contains(call->getCalledFunction())) calls.push_back(call);
  }
  // Last first: splitting a block then moves only what has not been moved before.
  for (CallBase* call : reverse(calls)) {
    InlineFunctionInfo info;
    InlineFunction(*call, info);
  }
}

// Unlike SimplifyCFG, this never merges, hoists or speculates an access.
void tidyBlocks(Function& function) {
  for (BasicBlock& block : function) ConstantFoldTerminator(&block);
  EliminateUnreachableBlocks(function);
  for (BasicBlock& block : make_early_inc_range(function)) MergeBlockIntoPredecessor(&block);
}

}  // namespace

PreservedAnalyses FlattenPass::run(Module& module, ModuleAnalysisManager& analyses) const {
  if (!markOnce(module, "npusan.flattened")) return PreservedAnalyses::all();
  adoptAnnotations(module);
  if (options.sanitize) {
    rememberUncheckedFunctions(module);
    rememberLibraryTraits(module, options);
  }
  for (Function& function : module) {
    if (!function.isDeclaration()) prepare(function, !isLibraryFunction(function, options));
  }
  bracketVectorFunctions(module);
  if (options.sanitize) markLibraryResources(module, options);
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (options.sanitize) tagNarrowings(function);
    guardDivisions(function, options.sanitize);
    if (options.sanitize) markWrittenStores(function);
    if (isLibraryFunction(function, options)) dropNames(function);
  }
  if (options.sanitize) markUnsetVariables(module, options);

  const bool marksTensors = options.sanitize && markTensorCalls(module, options);
  const std::optional<TileMarker> tiles = options.sanitize ? std::optional(TileMarker(module)) : std::nullopt;

  auto& functionAnalyses = analyses.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
  DenseSet<const Function*> flattened;
  for (const auto& [function, recursive] : bottomUp(module)) {
    inlineCalls(*function, flattened);
    foldLosslessNarrowings(*function);
    tidyBlocks(*function);
    describeReferents(*function);
    functionAnalyses.invalidate(*function, PreservedAnalyses::none());
    SROAPass(SROAOptions::PreserveCFG).run(*function, functionAnalyses);
    functionAnalyses.clear(*function, function->getName());
    dropUnusedMarkers(*function);
    // The linker may replace a weak definition.
    if (!recursive && !function->isInterposable() && isInlineViable(*function).isSuccess())
      flattened.insert(function);
  }
  GlobalDCEPass().run(module, analyses);
  if (marksTensors) dropTensorAnnotations(module, options);
  if (tiles) tiles->finish();
  countLoopTurns(module);
  if (options.sanitize) tieRegistersToBuffers(module);
  tieSlicesToTensors(module);
  markLossyOperands(module);
  tieAccessesToTiles(module);
  return PreservedAnalyses::none();
}

}  // namespace npusan::pass
