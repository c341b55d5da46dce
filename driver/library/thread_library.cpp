#include "driver/library/thread_library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace npusan::driver {

std::optional<std::string> rewriteThreadLibrary(StringRef source) {
  static const Regex kGuard(
      "#define [A-Z]+_SIMT_API_(MATH_FUNCTIONS|DEVICE_FUNCTIONS|DEVICE_ATOMIC_FUNCTIONS|ASC_FP16|ASC_BF16)_");
  // The compiler is left to define these, and the prelude's templates stand for them.
  static const Regex kBuiltIn("^static .* (max|min)\\(.*\\);");
  if (!source.contains("_SIMT_API_") || !kGuard.match(source)) return std::nullopt;
  SmallVector<std::string> lines;
  for (const StringRef line : split(source, '\n')) {
    const auto [before, after] = line.split("__SIMT_DEVICE_FUNCTIONS_DECL__");
    if (line.starts_with("static ") && kBuiltIn.match(line)) {
      lines.emplace_back();
    } else if (line.starts_with("namespace __asc_simt_vf {")) {
      lines.emplace_back("namespace __asc_simt_vf::__api {");
    } else {
      lines.push_back(before == line ? line.str() : (before + "__NPUSAN_THREAD_API" + after).str());
    }
  }
  return join(lines, "\n");
}

}  // namespace npusan::driver
