// The passes over device code, in the order in which they run. A second run of one changes nothing.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include <functional>
#include <string>
#include <vector>

#include "compiler_pass/ir/growth.h"

namespace npusan::pass {

struct Options {
  bool sanitize = true;
  // Frames in files under these folders are library frames, which reports fold.
  std::vector<std::string> libraryRoots;
  // The -fdebug-prefix-map pairs, of which the last has priority. Debug information does not have them yet.
  std::vector<std::pair<std::string, std::string>> prefixMap;
  // How the driver rewrote a source, in the order of the offsets. Null if it rewrites none.
  std::function<std::vector<Growth>(llvm::StringRef source)> growthsOf;

  // The user's own sources lie under this folder. If empty, under that of the file that is compiled.
  std::string ownSources;
  std::string charset;  // of the sources outside the libraries; empty for UTF-8

  bool isLibraryPath(llvm::StringRef path) const {
    return llvm::any_of(libraryRoots, [path](const std::string& root) {
      return path.starts_with(root) && path.substr(root.size()).starts_with("/");
    });
  }
};

// Marks the module with named metadata. False if it had that mark already.
inline bool markOnce(llvm::Module& module, llvm::StringRef mark) {
  if (module.getNamedMetadata(mark) != nullptr) return false;
  module.getOrInsertNamedMetadata(mark);
  return true;
}

template <class Derived>
struct RequiredPass : llvm::PassInfoMixin<Derived> {
  static bool isRequired() { return true; }  // at -O0 too
};

// Inlines every call that can be, and promotes locals to registers, without touching any other
// access. Afterwards an instruction's debug location is its whole source stack, at any -O level.
struct FlattenPass : RequiredPass<FlattenPass> {
  explicit FlattenPass(Options chosen) : options(std::move(chosen)) {}
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;
  Options options;
};

// Inserts a record call before every intrinsic and every access that can leave the stack.
// It only inserts calls: the analyzer judges.
struct InstrumentPass : RequiredPass<InstrumentPass> {
  explicit InstrumentPass(Options chosen) : options(std::move(chosen)) {}
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;
  Options options;
};

// Makes device code run on the CPU model: redirects its accesses, places its static on-chip
// arrays, replaces its assembly, and lets its polling loops yield.
struct LowerToModelPass : RequiredPass<LowerToModelPass> {
  explicit LowerToModelPass(Options chosen) : options(std::move(chosen)) {}
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) const;
  Options options;
};

}  // namespace npusan::pass
