#include "compiler_pass/lower/reached_lines.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <filesystem>

#include "compiler_pass/ir/sites.h"

using namespace llvm;

namespace npusan::pass {
namespace {

class LineMarker {
 public:
  LineMarker(Module& module, const Options& options)
      : module_(module),
        options_(options),
        builder_(module.getContext()),
        entryType_(StructType::get(builder_.getPtrTy(), builder_.getInt32Ty(), builder_.getInt32Ty())) {}

  // A line needs no second store under a block that has one. The walk meets those blocks right after it.
  void mark(Function& function) {
    const DominatorTree dominators(function);
    dominators.updateDFSNumbers();
    DenseMap<GlobalVariable*, const DomTreeNode*> markedIn;
    for (const DomTreeNode* node : depth_first(dominators.getRootNode())) {
      BasicBlock* block = node->getBlock();
      builder_.SetInsertPoint(block, block->getFirstNonPHIOrDbgOrAlloca());
      for (GlobalVariable* entry : entriesOf(*block)) {
        const DomTreeNode*& earlier = markedIn[entry];
        if (earlier != nullptr && dominators.dominates(earlier, node)) continue;
        earlier = node;
        builder_.CreateStore(builder_.getInt32(1), builder_.CreateStructGEP(entryType_, entry, 2));
      }
    }
  }

  void finish() { appendToUsed(module_, entries_); }

 private:
  SmallVector<GlobalVariable*> entriesOf(const BasicBlock& block) {
    SmallVector<GlobalVariable*> entries;
    SmallPtrSet<const DILocation*, 32> seen;
    for (const Instruction& instruction : block) {
      // A jump carries the line of a closing brace.
      if (const auto* jump = dyn_cast<BranchInst>(&instruction); jump != nullptr && jump->isUnconditional())
        continue;
      for (const DILocation* frame = instruction.getDebugLoc(); frame != nullptr && seen.insert(frame).second;
           frame = frame->getInlinedAt()) {
        if (Constant* file = nameOfFile(frame->getFile()); file != nullptr && frame->getLine() != 0)
          entries.push_back(entryOf(file, frame->getLine()));
      }
    }
    return entries;
  }

  // Null for a library's.
  Constant* nameOfFile(const DIFile* file) {
    const auto [known, added] = names_.try_emplace(file);
    if (added && !isLibraryFile(file, options_)) {
      const auto path = std::filesystem::path(file->getDirectory().str()) / file->getFilename().str();
      known->second =
          builder_.CreateGlobalString(path.lexically_normal().native(), "npusan.file", 0, &module_);
    }
    return known->second;
  }

  GlobalVariable* entryOf(Constant* file, unsigned line) {
    GlobalVariable*& entry = lines_[{file, line}];
    if (entry != nullptr) return entry;
    entry = new GlobalVariable(
        module_, entryType_, false, GlobalValue::PrivateLinkage,
        ConstantStruct::get(entryType_, file, builder_.getInt32(line), builder_.getInt32(0)), "npusan.line");
    entry->setSection("npusan_lines");
    entries_.push_back(entry);
    return entry;
  }

  Module& module_;
  const Options& options_;
  IRBuilder<> builder_;
  StructType* entryType_;
  DenseMap<const DIFile*, Constant*> names_;
  DenseMap<std::pair<Constant*, unsigned>, GlobalVariable*> lines_;
  SmallVector<GlobalValue*> entries_;
};

}  // namespace

void markReachedLines(Module& module, const Options& options) {
  LineMarker marker(module, options);
  for (Function& function : module) {
    if (function.getSubprogram() != nullptr && !function.isDeclaration()) marker.mark(function);
  }
  marker.finish();
}

}  // namespace npusan::pass
