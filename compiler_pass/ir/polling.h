// Finds loops that only wait for GM to change: they write nothing to it, read the same place on
// every turn, and leave on what they read. Such a read races on purpose.
// A loop that falls short of that, but may leave on what it reads afresh from GM, is listed with no reads.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/PassManager.h>

#include <vector>

namespace npusan::pass {

struct PollingLoop {
  llvm::SmallVector<llvm::Instruction*, 2> reads;  // with those that prime it
  llvm::SmallVector<std::pair<llvm::BasicBlock*, llvm::BasicBlock*>, 1> backEdges;
  bool endless = true;       // no counter can end it
  bool invalidates = false;  // it has a dcci
};

struct PollingLoopAnalysis : llvm::AnalysisInfoMixin<PollingLoopAnalysis> {
  using Result = std::vector<PollingLoop>;
  static Result run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
  static llvm::AnalysisKey Key;
};

}  // namespace npusan::pass
