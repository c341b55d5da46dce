// JSON values of a case file, in the words of the command line.
#pragma once

#include "operators/base/json.h"

namespace npusan::op {

// Commas part the items of a list, and slashes the lists of a list.
std::string wordsOf(const llvm::json::Value& value);

// [3, 17] is 3x17, a list of such is a list of tensors, and null is none.
std::string shapeWordsOf(const llvm::json::Value& shape);

}  // namespace npusan::op
