#include "operators/cases/json_values.h"

namespace npusan::op {

std::string wordsOf(const llvm::json::Value& value) {
  if (const std::optional<StringRef> text = value.getAsString()) return text->str();
  if (const std::optional<bool> flag = value.getAsBoolean()) return *flag ? "true" : "false";
  if (const std::optional<i64> number = value.getAsInteger()) return std::to_string(*number);
  if (const std::optional<double> number = value.getAsNumber()) return fmt::format("{}", *number);
  if (value.getAsArray() == nullptr) return value.getAsNull() ? "none" : "{...}";
  const llvm::ArrayRef<llvm::json::Value> items = itemsOf(&value);
  return llvm::join(llvm::map_range(items, wordsOf),
                    !items.empty() && items[0].getAsArray() != nullptr ? "/" : ",");
}

std::string shapeWordsOf(const llvm::json::Value& shape) {
  const llvm::ArrayRef<llvm::json::Value> items = itemsOf(&shape);
  if (shape.getAsArray() == nullptr) return wordsOf(shape);
  if (items.empty()) return "scalar";
  if (items[0].getAsArray() != nullptr) return llvm::join(llvm::map_range(items, shapeWordsOf), ",");
  return llvm::join(llvm::map_range(items, wordsOf), "x");
}

}  // namespace npusan::op
