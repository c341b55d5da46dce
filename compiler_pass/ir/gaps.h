// Places in device code that make a check incomplete when they are reached.
#pragma once

#include <llvm/IR/Instructions.h>

#include <string>

namespace npusan::pass {

struct Gap {
  std::string cause;
  // Accesses or synchronisation may be missing from the records, so the checks that rest on them must stop.
  bool hidesEffects = false;
};

void noteGapBefore(llvm::Instruction& instruction, const Gap& gap);

// At the start of every kernel, and of every device function that another file may call.
void noteGapOnEntry(llvm::Module& module, const Gap& gap);

}  // namespace npusan::pass
