// Markdown, for the summary of a GitHub job or a comment on a pull request.
#include "host_analyzer/base/words.h"
#include "host_analyzer/report/operator_reach.h"

namespace npusan {
namespace {

// A code span, in which nothing is markup, a link or a mention.
std::string codeOf(std::string_view text) {
  if (text.empty()) return "";
  std::string fence = "`";
  while (text.find(fence) != text.npos) fence += '`';
  return fmt::format("{0} {1} {0}", fence, printable(text));
}

std::string sectionOf(const Finding& finding, const Verdict& verdict, const ReportOptions& options) {
  const Frame& frame = ownFrame(verdict.stacks, finding);
  const std::string place =
      frame.file.empty() ? lineOf(frame) : fmt::format("{}:{}", options.sources.linkOf(frame), frame.line);
  // Indented, so that no line of it can end the block.
  const std::string text = replaceAll("\n" + findingText(finding, verdict, options), "\n", "\n    ");
  return fmt::format("\n### {}: {} at {}\n{}\n", nameOf(finding.severity), infoOf(finding.kind).name,
                     codeOf(place), text.substr(0, text.rfind('\n')));
}

}  // namespace

std::string renderMarkdown(const Verdict& verdict, const ReportOptions& options) {
  // GitHub drops a summary of more than 1 MiB.
  constexpr size_t kMaxBytes = 900'000;
  std::string text = fmt::format("## npusan\n\n{}.\n", summaryOf(verdict));
  for (const std::string& gap : verdict.gaps) text += fmt::format("\n**Incomplete:** {}\n", codeOf(gap));
  for (const std::string& warning : verdict.warnings)
    text += fmt::format("\n**Warning:** {}\n", codeOf(warning));
  for (const std::string& line : reachLines(verdict, options)) text += fmt::format("\n{}\n", codeOf(line));
  size_t left = verdict.findings.size();
  for (const Finding* finding : printedFindings(verdict, options)) {
    const std::string section = sectionOf(*finding, verdict, options);
    if (text.size() + section.size() > kMaxBytes) break;
    text += section;
    --left;
  }
  return left == 0 ? text : text + fmt::format("\n{} not shown.\n", counted(left, "more finding"));
}

}  // namespace npusan
