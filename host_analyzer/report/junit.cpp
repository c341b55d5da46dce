// JUnit XML: a test case for each kernel, one for host calls that have findings, and one that is an
// error if the check is incomplete or the program failed.
#include "host_analyzer/base/words.h"
#include "host_analyzer/report/renderers.h"

namespace npusan {
namespace {

// `text` is printable already, but for its line ends. XML has no way to write U+FFFE and U+FFFF.
std::string escaped(std::string text) {
  constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
      {"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"\uFFFE", "?"}, {"\uFFFF", "?"}};
  for (const auto& [from, to] : kEscapes) text = replaceAll(text, from, to);
  return text;
}

struct TestCase {
  std::vector<const Finding*> failing;
  std::vector<const Finding*> passing;
};

std::string bodyOf(const TestCase& test, const Verdict& verdict, const ReportOptions& options) {
  const auto textOf = [&](const std::vector<const Finding*>& findings) {
    std::string text;
    for (const Finding* finding : findings) text += findingText(*finding, verdict, options) + "\n";
    return escaped(text);
  };
  std::string body;
  if (!test.failing.empty()) {
    const Finding& first = *test.failing.front();
    const size_t more = test.failing.size() - 1;
    body += fmt::format("      <failure type=\"{}\" message=\"{}{}\">{}</failure>\n", infoOf(first.kind).name,
                        escaped(printable(first.message)),
                        more == 0 ? "" : fmt::format(" (and {} more)", more), textOf(test.failing));
  }
  if (!test.passing.empty()) body += fmt::format("      <system-out>{}</system-out>\n", textOf(test.passing));
  return body;
}

std::string caseOf(std::string_view group, std::string_view name, const std::string& body) {
  return fmt::format("    <testcase classname=\"npusan.{}\" name=\"{}\" time=\"0\"{}\n", group,
                     escaped(printable(name)), body.empty() ? "/>" : ">\n" + body + "    </testcase>");
}

}  // namespace

std::string renderJunit(const Verdict& verdict, const ReportOptions& options) {
  std::map<std::string, TestCase> tests;
  for (const std::string& kernel : verdict.kernels) tests[kernel];
  for (const Finding& finding : verdict.findings) {
    TestCase& test = tests[finding.kernel];
    (finding.severity >= options.failOn ? test.failing : test.passing).push_back(&finding);
  }
  std::string cases;
  int failures = 0;
  for (const auto& [kernel, test] : tests) {
    const std::string body = bodyOf(test, verdict, options);
    cases += kernel.empty() ? caseOf("host", "host calls", body) : caseOf("kernels", kernel, body);
    failures += test.failing.empty() ? 0 : 1;
  }
  const int errors = verdict.complete() && verdict.programExitCode == 0 ? 0 : 1;
  if (errors > 0) {
    std::string causes;
    for (const std::string& gap : verdict.gaps) causes += printable(gap) + "\n";
    cases += caseOf("run", "the run",
                    fmt::format("      <error type=\"{}\" message=\"{}\">{}</error>\n",
                                verdict.complete() ? "program-failed" : "incomplete", summaryOf(verdict),
                                escaped(causes)));
  }
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites {0}>\n  <testsuite {0} skipped=\"0\">\n{1}  </testsuite>\n</testsuites>\n",
      fmt::format(R"(name="npusan" tests="{}" failures="{}" errors="{}" time="0")", tests.size() + errors,
                  failures, errors),
      cases);
}

}  // namespace npusan
