// Counts the blocks and branches of the user's device code, as recorder/dump/counter_file.h describes.
//
// They are marked while the code still has the shape of its source. A mark is a debug record, which goes
// with its place through inlining and which no analysis sees. It becomes code after all other passes.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>

#include <deque>

#include "compiler_pass/ir/passes.h"
#include "recorder/dump/counter_file.h"

namespace npusan::pass {

class Counters {
 public:
  explicit Counters(const Options& options) : options_(options) {}

  // Passes over a library's function, and one that it has marked.
  void mark(llvm::Function& function);
  void lower(llvm::Module& module);

 private:
  // Counts the case that the marked value equals, or else the way after them.
  struct Probe {
    u32 counter;
    std::vector<llvm::ConstantInt*> cases;
  };

  struct Source {
    u32 file;
    std::string text;
    std::vector<llvm::StringRef> lines;  // in `text`
    llvm::DenseSet<unsigned> quoted;     // lines whose text is in the table

    llvm::StringRef line(unsigned number) const { return number - 1 < lines.size() ? lines[number - 1] : ""; }
  };

  // Null for a library's.
  Source* sourceOf(const llvm::DIFile* file);
  // Also null if the place is none of the function's own.
  Source* sourceAt(const llvm::DILocation* place);
  void addLine(Source& source, unsigned line, u32 counter);
  void addLines(const llvm::BasicBlock& block, u32 counter);
  // These return the first of their counters.
  u32 addProbe(llvm::Instruction& before, llvm::Value* value, std::vector<llvm::ConstantInt*> cases);
  std::optional<u32> addBranch(llvm::Instruction& choice);
  void lower(llvm::Function& function, llvm::GlobalVariable& counts) const;

  const Options& options_;
  CounterTable table_;
  std::pair<unsigned, unsigned> ownLines_;  // the first and last of the function that is being marked
  std::vector<Probe> probes_;
  std::deque<Source> sources_;
  llvm::DenseMap<const llvm::DIFile*, Source*> sourceByFile_;
  llvm::DenseSet<const llvm::DISubprogram*> marked_;
};

}  // namespace npusan::pass
