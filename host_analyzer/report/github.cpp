// Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request.
#include "host_analyzer/base/words.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

// In one step. The rest are only in its log.
constexpr size_t kShownOfEachLevel = 10;

std::string dataOf(const std::string& text) { return replaceAll(replaceAll(text, "%", "%25"), "\n", "%0A"); }

std::string propertyOf(std::string_view text) {
  return replaceAll(replaceAll(dataOf(printable(text)), ":", "%3A"), ",", "%2C");
}

std::string annotationOf(const Finding& finding, const Verdict& verdict, const ReportOptions& options) {
  const Frame& frame = ownFrame(verdict.stacks, finding);
  std::string place;
  if (!frame.file.empty()) {
    place = fmt::format("file={},line={},", propertyOf(options.sources.linkOf(frame)), frame.line);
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

std::string annotationOf(std::string_view command, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += (text.empty() ? "" : "\n") + printable(line);
  return lines.empty() ? "" : fmt::format("::{}::{}\n", command, dataOf(text));
}

}  // namespace

std::string renderGithub(const Verdict& verdict, const ReportOptions& options) {
  const std::string summary = summaryOf(verdict);
  // What concerns the whole run comes first, and takes one place.
  std::string text = annotationOf("error title=npusan incomplete", verdict.gaps) +
                     annotationOf("warning title=npusan", verdict.warnings);
  std::array<size_t, 3> counts = {0, verdict.warnings.empty() ? 0U : 1U, verdict.gaps.empty() ? 0U : 1U};
  const std::vector<const Finding*> printed = printedFindings(verdict, options);
  for (const Finding* finding : printed) ++counts[indexOf(finding->severity)];
  if (std::ranges::max(counts) > kShownOfEachLevel) {
    text += annotationOf(
        "notice title=npusan",
        {fmt::format("{}. GitHub shows {} annotations of each level; see the job's summary for the rest.",
                     summary, kShownOfEachLevel)});
  }
  for (const Finding* finding : printed) text += annotationOf(*finding, verdict, options);
  return text + fmt::format("npusan: {}\n", summary);
}

}  // namespace npusan
