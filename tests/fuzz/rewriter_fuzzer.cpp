// Any text as a source file.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "driver/rewrite.h"

namespace npusan::driver {
namespace {

std::string lineBreaksOf(std::string text) {
  std::erase_if(text, [](char letter) { return letter != '\n' && letter != '\r'; });
  return text;
}

// The promise that the rewrite breaks, or null.
const char* faultIn(const std::string& source, const std::string& rewritten) {
  const auto mentions = [&source](const char* word) { return source.find(word) != std::string::npos; };
  if (lineBreaksOf(rewritten) != lineBreaksOf(source)) return "every line keeps its number";
  if (rewritten == source) return "a source that needs no change is not copied";
  if (!mentions("<") && !mentions("__") && !mentions("aicore") && !mentions("bisheng"))
    return "plain C++ is left alone";
  return nullptr;
}

}  // namespace
}  // namespace npusan::driver

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  const std::optional<std::string> rewritten = npusan::driver::rewriteSource({bytes, size});
  if (const char* promise = rewritten ? npusan::driver::faultIn({bytes, size}, *rewritten) : nullptr) {
    std::fprintf(stderr, "broken promise: %s\n", promise);
    std::abort();
  }
  return 0;
}
