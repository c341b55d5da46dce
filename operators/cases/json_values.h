// JSON values of a case file, in the words of the command line.
#pragma once

#include <llvm/Support/JSON.h>

#include "operators/base/text.h"

namespace npusan::op {

// Empty for anything but a list.
llvm::ArrayRef<llvm::json::Value> itemsOf(const llvm::json::Value* list);

// Commas part the items of a list, and slashes the lists of a list.
std::string wordsOf(const llvm::json::Value& value);

// [3, 17] is 3x17, a list of such is a list of tensors, and null is none.
std::string shapeWordsOf(const llvm::json::Value& shape);

constexpr size_t kDeepestJson = 64;
// The parser recurses.
bool isShallow(StringRef json);

}  // namespace npusan::op
