// Reads types as the demangler spells them.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace npusan::pass {

// The items of "(a, b<c, d>)" or "<a, b>".
llvm::SmallVector<std::string> itemsOf(llvm::StringRef list);
// The items of "name<a, b>".
llvm::SmallVector<std::string> templateArgumentsOf(llvm::StringRef type);

// Of "16", "16u" or "(Enum)16".
std::optional<uint64_t> numberIn(llvm::StringRef argument);

// 0 if it is not a plain number.
uint64_t bytesOfElement(llvm::StringRef type);

}  // namespace npusan::pass
