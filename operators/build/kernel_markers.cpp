#include "operators/build/kernel_markers.h"

namespace npusan::op {
namespace {

// A line marker is `# LINE "FILE" FLAGS`.
std::string textUnder(StringRef preprocessed, const fs::path& root) {
  const std::string quoted = stringLiteralOf(root.native());
  const StringRef prefix = StringRef(quoted).drop_back();
  std::string text;
  bool inside = false;
  for (const StringRef line : llvm::split(preprocessed, '\n')) {
    if (line.starts_with("# ")) {
      inside = line.substr(line.find('"')).starts_with(prefix);
    } else if (inside) {
      (text += line) += '\n';
    }
  }
  return text;
}

// The regular expressions are slow, so each sees only the statement that begins with its word.
std::vector<Words> matchesAfter(StringRef word, const char* pattern, StringRef text) {
  constexpr size_t kLongestMarker = 400;
  const llvm::Regex expression("^" + word.str() + pattern);
  std::vector<Words> matches;
  for (size_t at = 0; (at = text.find(word, at)) != StringRef::npos; at += word.size()) {
    if (llvm::SmallVector<StringRef> groups; expression.match(text.substr(at, kLongestMarker), &groups))
      matches.emplace_back(groups.begin(), groups.end());
  }
  return matches;
}

std::set<u64> numbersAfter(StringRef word, StringRef text) {
  std::set<u64> numbers;
  for (const Words& match : matchesAfter(word, "[ =(]*(0x[0-9a-fA-F]+|[0-9]+)", text)) {
    if (u64 number = 0; !StringRef(match[1]).getAsInteger(0, number)) numbers.insert(number);
  }
  return numbers;
}

}  // namespace

const char* const kMarkerMacros = R"(
#undef __global__
#define __global__ npusan_entry
#undef KERNEL_TASK_TYPE
#define KERNEL_TASK_TYPE(key, type) npusan_key_type(key, type)
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT(type) npusan_default_type(type)
#undef REGISTER_TILING_DEFAULT
#define REGISTER_TILING_DEFAULT(...) npusan_default_struct(__VA_ARGS__)
#undef __aicore__
#define __aicore__
#define ASCENDC_TPL_PRE
)";

std::string KernelMarkers::kernelTypeOf(u64 key) const {
  if (const auto found = templates.find(key); found != templates.end() && !found->second.kernelType.empty())
    return found->second.kernelType;
  if (const auto found = kernelTypes.find(key); found != kernelTypes.end()) return found->second;
  return !defaultKernelType.empty() || mayUseCube ? defaultKernelType : "AIV_ONLY";
}

KernelMarkers markersIn(StringRef preprocessed, const fs::path& root) {
  const std::string text = textUnder(preprocessed, root);
  KernelMarkers markers{.keys = numbersAfter("npusan_tiling_key", text), .templates = templateKeysIn(text)};
  if (!markers.templates.empty()) markers.keys.clear();
  for (const auto& [key, arguments] : markers.templates) markers.keys.insert(key);
  for (const Words& match : matchesAfter("npusan_entry", "[^;{]*void[ \n]+([A-Za-z0-9_]+)[ \n]*\\(", text))
    markers.entries.push_back(match[1]);
  for (const Words& match :
       matchesAfter("npusan_key_type", R"(\([ (]*([0-9]+)[^,]*, *KERNEL_TYPE_([A-Z0-9_]+))", text)) {
    if (u64 key = 0; !StringRef(match[1]).getAsInteger(10, key)) markers.kernelTypes[key] = match[2];
  }
  for (const Words& match : matchesAfter("npusan_default_type", R"(\( *KERNEL_TYPE_([A-Z0-9_]+))", text))
    markers.defaultKernelType = match[1];
  for (const Words& match : matchesAfter("npusan_default_struct", R"(\(([^)]*)\))", text))
    markers.tilingStruct = match[1];
  for (const char* word : {"Matmul", "Mmad", "Gemm", "Conv2", "Conv3", " mad("})
    markers.mayUseCube |= StringRef(text).contains(word);
  return markers;
}

std::set<u64> keysNamedIn(StringRef source) {
  std::set<u64> keys = numbersAfter("TILING_KEY_IS", source);
  keys.merge(numbersAfter("TILING_KEY_VAR", source));
  return keys;
}

}  // namespace npusan::op
