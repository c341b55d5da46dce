#include "driver/library/thread_library.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace npusan::driver {

std::optional<std::string> rewriteThreadLibrary(StringRef source) {
  static const Regex kGuard(
      "#define [A-Z]+_SIMT_API_(MATH_FUNCTIONS|DEVICE_FUNCTIONS|DEVICE_ATOMIC_FUNCTIONS|ASC_FP16|ASC_BF16)_");
  if (!source.contains("_SIMT_API_") || !kGuard.match(source)) return std::nullopt;
  SmallVector<std::string> lines;
  // Static functions are left to the compiler to define, and the prelude has done so.
  bool inPrototype = false;
  for (const StringRef line : split(source, '\n')) {
    const auto [before, after] = line.split("__SIMT_DEVICE_FUNCTIONS_DECL__");
    if (inPrototype || line.starts_with("static ")) {
      inPrototype = !line.contains(';');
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
