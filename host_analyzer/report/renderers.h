// The formats of --report: a function for each, and the table of their names.
#pragma once

#include <string>

#include "host_analyzer/base/source_tree.h"
#include "host_analyzer/findings/own_lines.h"
#include "host_analyzer/findings/verdict.h"

namespace npusan {

struct ReportOptions {
  SourceTree sources;
  Severity failOn = Severity::error;
  bool fullStacks = false;  // library frames are not folded
  bool colour = false;
  // These two shorten the formats that end up in a log: text, github and markdown.
  Severity leastPrinted = Severity::note;
  size_t printLimit = 0;  // 0 for none
};

// Reads like a compiler's diagnostics.
std::string renderText(const Verdict& verdict, const ReportOptions& options = {});
std::string renderJson(const Verdict& verdict, const ReportOptions& options = {});
std::string renderSarif(const Verdict& verdict, const ReportOptions& options);
std::string renderJunit(const Verdict& verdict, const ReportOptions& options);
std::string renderHtml(const Verdict& verdict, const ReportOptions& options);
// Workflow commands, which GitHub Actions turns into annotations.
std::string renderGithub(const Verdict& verdict, const ReportOptions& options);
std::string renderMarkdown(const Verdict& verdict, const ReportOptions& options);
// A suppressions file that covers every finding, and no other.
std::string renderSuppressions(const Verdict& verdict, const ReportOptions& options);
// The cures of races, for `git apply`.
std::string renderPatch(const Verdict& verdict, const ReportOptions& options);

struct ReportFormat {
  std::string_view name;
  std::string (*render)(const Verdict&, const ReportOptions&);
};

inline constexpr ReportFormat kReportFormats[] = {
    {"text", renderText},         {"json", renderJson},
    {"sarif", renderSarif},       {"junit", renderJunit},
    {"html", renderHtml},         {"github", renderGithub},
    {"markdown", renderMarkdown}, {"suppressions", renderSuppressions},
    {"patch", renderPatch}};

inline std::vector<std::string> reportFormats() {
  std::vector<std::string> names;
  for (const ReportFormat& format : kReportFormats) names.emplace_back(format.name);
  return names;
}

// The pieces that formats share.

// The most severe first, up to the print limit.
std::vector<const Finding*> printedFindings(const Verdict& verdict, const ReportOptions& options);
std::string findingText(const Finding& finding, const Verdict& verdict, const ReportOptions& options);
// Such as "tests: A.one, A.two, B.one and 4 more". Empty if the finding comes from none.
std::string testsText(const Finding& finding, const Verdict& verdict);
// Such as "vadd at add.asc:27 with copy_ubuf_to_gm at add.asc:32", for each race that is folded into it.
std::vector<std::string> foldedTexts(const Finding& finding, const Stacks& stacks);
// Such as "1 error, 0 warnings in 624 records of 1 kernel run".
std::string summaryOf(const Verdict& verdict);
// The JSON report with source lines and steps, on one line.
std::string pageData(const Verdict& verdict, const ReportOptions& options);

}  // namespace npusan
