#include "operators/base/json.h"

#include "host_analyzer/base/input_error.h"

namespace npusan::op {
namespace {

// The lines stay where they are, for messages.
std::string strictJsonOf(StringRef text) {
  std::string json;
  for (bool quoted = false; !text.empty();) {
    if (!quoted && text.consume_front("Infinity")) {
      json += "1e999";
    } else if (!quoted && text.consume_front("NaN")) {
      json += "\"nan\"";
    } else if (!quoted && text.consume_front(",")) {
      json += text.ltrim().starts_with(']') || text.ltrim().starts_with('}') ? ' ' : ',';
    } else {
      const StringRef next = text.take_front(text.starts_with('\\') ? 2 : 1);
      quoted ^= next == "\"";
      json += next;
      text = text.drop_front(next.size());
    }
  }
  return json;
}

}  // namespace

llvm::ArrayRef<llvm::json::Value> itemsOf(const llvm::json::Value* list) {
  const llvm::json::Array* array = list != nullptr ? list->getAsArray() : nullptr;
  if (array == nullptr) return {};
  return {array->data(), array->size()};
}

bool isShallow(StringRef json) {
  size_t depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < json.size(); at += json[at] == '\\' ? 2 : 1) {
    quoted ^= json[at] == '"';
    if (quoted) continue;
    if ((json[at] == '[' || json[at] == '{') && ++depth > kDeepestJson) return false;
    if ((json[at] == ']' || json[at] == '}') && depth > 0) --depth;
  }
  return true;
}

llvm::json::Value parseJsonFile(const std::string& file, StringRef bytes) {
  const StringRef text = requireUtf8(file, bytes);
  if (!isShallow(text)) throw UsageError(fmt::format("{} is nested more than {} deep", file, kDeepestJson));
  llvm::Expected<llvm::json::Value> root =
      llvm::json::parse(strictJsonOf(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text)));
  if (!root) throw UsageError(fmt::format("{} is not JSON: {}", file, llvm::toString(root.takeError())));
  return std::move(*root);
}

}  // namespace npusan::op
