// Scalars that have no value: variables and members that were never set, and the results of dividing by zero.
// Before inlining, each gets its value from a marker, which then goes wherever inlining and SROA take it.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler_pass/ir/passes.h"

namespace npusan::pass {

// In the user's functions. A member that only a library names is the library's business.
void markUnsetVariables(llvm::Module& module, const Options& options);

// No chip stops at a division by zero, or of the least integer by -1. The result becomes 0, or a marker.
void guardDivisions(llvm::Function& function, bool marks);

// Tells the stores that the source has from those that SROA makes of a struct's copy, unused members and all.
void markWrittenStores(llvm::Function& function);
bool isWrittenStore(const llvm::StoreInst& store);

void dropUnusedMarkers(llvm::Function& function);

// A marker of another sort than the above.
llvm::Value* unsetValue(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::StringRef name);

// For a value that goes where it cannot be followed, and comes back. A call of the first gives a byte for
// what its operand is unset by, or 0. A call of the second gives its first operand, unset by such a byte.
constexpr llvm::StringLiteral kUnsetSourceOf = "__npusan_source_of_unset";
constexpr llvm::StringLiteral kWithUnsetSource = "__npusan_with_source_of_unset";

// Such as "op.count", or empty for a division. Nothing unless this is a marker.
std::optional<llvm::StringRef> unsetNameOf(const llvm::Value& value);

}  // namespace npusan::pass
