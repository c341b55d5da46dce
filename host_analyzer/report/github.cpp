// What GitHub Actions shows: annotations on the lines of a pull request, and a job summary.
#include "host_analyzer/base/words.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

std::string dataOf(const std::string& text) { return replaceAll(replaceAll(text, "%", "%25"), "\n", "%0A"); }

std::string propertyOf(std::string_view text) {
  return replaceAll(replaceAll(dataOf(printable(text)), ":", "%3A"), ",", "%2C");
}

std::string annotationOf(const Finding& finding, const Verdict& verdict, const ReportOptions& options) {
  const Frame& frame = userFrame(verdict.stacks, finding);
  std::string place;
  if (!frame.file.empty()) {
    place = fmt::format("file={},line={},", propertyOf(options.sources.pathOf(frame)), frame.line);
    if (frame.column > 0 && frame.column <= frame.text.size())
      place += fmt::format("col={},", 1 + charactersIn(frame.text, frame.column - 1));
  }
  // The annotation's own heading takes the place of the first line.
  const std::string text = findingText(finding, verdict, options);
  const std::string details = text.substr(text.find('\n'), text.rfind('\n') - text.find('\n'));
  return fmt::format("::{} {}title=npusan {}::{}\n",
                     finding.severity == Severity::note ? "notice" : nameOf(finding.severity), place,
                     infoOf(finding.kind).name, dataOf(printable(finding.message) + details));
}

// A code span, in which nothing is markup, a link or a mention.
std::string codeOf(std::string_view text) {
  if (text.empty()) return "";
  std::string fence = "`";
  while (text.find(fence) != text.npos) fence += '`';
  return fmt::format("{0} {1} {0}", fence, printable(text));
}

std::string sectionOf(const Finding& finding, const Verdict& verdict, const ReportOptions& options) {
  const Frame& frame = userFrame(verdict.stacks, finding);
  const std::string place =
      frame.file.empty() ? lineOf(frame) : fmt::format("{}:{}", options.sources.pathOf(frame), frame.line);
  // Indented, so that no line of it can end the block.
  const std::string text = replaceAll("\n" + findingText(finding, verdict, options), "\n", "\n    ");
  return fmt::format("\n### {}: {} at {}\n{}\n", nameOf(finding.severity), infoOf(finding.kind).name,
                     codeOf(place), text.substr(0, text.rfind('\n')));
}

}  // namespace

std::string renderGithub(const Verdict& verdict, const ReportOptions& options) {
  std::string text;
  for (const Finding* finding : printedFindings(verdict, options))
    text += annotationOf(*finding, verdict, options);
  for (const std::string& warning : verdict.warnings)
    text += fmt::format("::warning title=npusan::{}\n", dataOf(printable(warning)));
  for (const std::string& gap : verdict.gaps)
    text += fmt::format("::error title=npusan incomplete::{}\n", dataOf(printable(gap)));
  return text + fmt::format("npusan: {}\n", summaryOf(verdict));
}

std::string renderMarkdown(const Verdict& verdict, const ReportOptions& options) {
  // GitHub drops a summary of more than 1 MiB.
  constexpr size_t kMaxBytes = 900'000;
  std::string text = fmt::format("## npusan\n\n{}.\n", summaryOf(verdict));
  for (const std::string& gap : verdict.gaps) text += fmt::format("\n**Incomplete:** {}\n", codeOf(gap));
  for (const std::string& warning : verdict.warnings)
    text += fmt::format("\n**Warning:** {}\n", codeOf(warning));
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
