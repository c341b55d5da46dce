// A suppressions file with an entry for each finding, which covers that finding alone.
#include <iomanip>
#include <sstream>

#include "host_analyzer/base/words.h"
#include "host_analyzer/report/known/identity.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

// A pattern that matches just `text`.
std::string patternOf(std::string_view text) {
  // Patterns match bytes. Text that is not safe to show keeps only its visible ASCII.
  const bool safe = visible(text) == text;
  std::string pattern;
  for (const char letter : text) {
    // A bracketed '#' cannot be part of a log command.
    const bool bracketed = std::string_view("*?[#").find(letter) != text.npos;
    pattern += bracketed ? std::string{'[', letter, ']'}
                         : std::string(1, safe || std::isprint(u8(letter)) != 0 ? letter : '?');
  }
  return pattern;
}

std::string fieldOf(std::string_view name, std::string pattern) {
  if (pattern.empty()) return "";
  if (pattern.find_first_of(" \"'#\\") != std::string::npos)
    pattern = (std::ostringstream() << std::quoted(pattern)).str();
  return fmt::format(" {}={}", name, pattern);
}

// A finding names the kernel that was seen first: one of a template's instances, or of a race's two kernels.
std::string kernelPatternOf(const Finding& finding) {
  const auto launchOf = [&finding](size_t site) {
    const std::optional<Execution>& at = finding.sites[site].execution;
    return at ? std::optional(at->launch) : std::nullopt;
  };
  if (finding.sites.size() > 1 && launchOf(0) && launchOf(1) && launchOf(0) != launchOf(1)) return "";
  const size_t arguments = finding.kernel.find('<');
  if (arguments == std::string::npos || arguments == 0) return patternOf(finding.kernel);
  return patternOf(finding.kernel.substr(0, arguments + 1)) + "*";
}

std::string entryOf(const Finding& finding, const Stacks& stacks, const SourceTree& sources) {
  const Frame& frame = ownFrame(stacks, finding);
  const std::string_view path = sources.pathOf(frame);
  return fmt::format("{}{}{}{} identity={}\n", infoOf(finding.kind).name,
                     fieldOf("kernel", kernelPatternOf(finding)),
                     fieldOf("file", patternOf(path.starts_with('/') ? fileNameOf(path) : path)),
                     fieldOf("function", patternOf(frame.function)), writtenIdentityOf(finding, stacks));
}

}  // namespace

std::string renderSuppressions(const Verdict& verdict, const ReportOptions& options) {
  std::multiset<std::string> entries;
  for (const std::deque<Finding>* findings : {&verdict.findings, &verdict.suppressed}) {
    for (const Finding& finding : *findings) {
      entries.insert(entryOf(finding, verdict.stacks, options.sources));
      for (const Finding& race : finding.folded)
        entries.insert(entryOf(race, verdict.stacks, options.sources));
    }
  }
  std::string text =
      "# npusan suppressions: KIND [kernel=PATTERN] [file=PATTERN] [function=PATTERN] [identity=IDENTITY]\n"
      "# An identity limits an entry to one fault. Without it, the entry covers all that its patterns "
      "match.\n";
  for (const std::string& entry : entries) text += entry;
  return text;
}

}  // namespace npusan
