// Adds the code that follows unset values as a function runs, and finds the places that would use one.
#pragma once

#include "compiler_pass/ir/sites.h"
#include "recorder/records/scalar.h"

namespace npusan::pass {

struct UnsetCheck {
  llvm::Instruction* user;
  ValueUse use;
  llvm::Value* source;  // 8 bits, which are 0 if the value is set
};

struct UnsetChecks {
  std::vector<UnsetCheck> checks;
  // For each value of `source`, 32 bits: 1 + the index of a site from addNamed, or 0 if it is not known.
  llvm::Constant* sites = nullptr;
};

// Replaces the markers by 0. It adds no block.
UnsetChecks trackUnsetValues(llvm::Function& function, SiteTableBuilder& sites);

}  // namespace npusan::pass
