#include "host_analyzer/findings/finding.h"

#include "host_analyzer/base/words.h"

namespace npusan {

FindingSite hostSite(std::string_view access, std::string_view call, StackId stack) {
  return {.core = "host", .access = std::string(access), .instruction = std::string(call), .stack = stack};
}

std::string headingOf(const FindingSite& site) {
  const std::string place =
      site.core == "host" ? "the host" : site.core + (site.pipe.empty() ? "" : ", pipe " + site.pipe);
  return printable(fmt::format("{} by {} on {}", site.access, site.instruction, place));
}

}  // namespace npusan
