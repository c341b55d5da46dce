// JSON as the files of an operator's project have it.
#pragma once

#include <llvm/Support/JSON.h>

#include "operators/base/text.h"

namespace npusan::op {

// Empty for anything but a list.
llvm::ArrayRef<llvm::json::Value> itemsOf(const llvm::json::Value* list);

constexpr size_t kDeepestJson = 64;
// The parser recurses.
bool isShallow(StringRef json);

// It takes Python's Infinity and NaN, and a comma before a bracket, which the vendor's scripts pass over.
// Throws with the cause.
llvm::json::Value parseJsonFile(const std::string& file, StringRef bytes);

}  // namespace npusan::op
