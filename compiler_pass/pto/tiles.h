// The tiles of the PTO library. Only this folder knows its names.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>

namespace npusan::pass {

class TileMarker {
 public:
  // Before inlining: tags the pointer that a tile gives out, and marks where it gets its address.
  explicit TileMarker(llvm::Module& module);

  // After inlining: moves the latter marks out to the user's call.
  void finish() const;

 private:
  llvm::Module& module_;
  llvm::DenseSet<const llvm::DISubprogram*> libraryFunctions_;
};

}  // namespace npusan::pass
