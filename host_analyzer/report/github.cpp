// Workflow commands, which GitHub Actions shows as annotations on the lines of a pull request.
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

}  // namespace npusan
