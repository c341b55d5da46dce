// Any text as a suppressions file, as a baseline, and as the names that a written suppression has to match.
#include "host_analyzer/base/input_error.h"
#include "host_analyzer/report/known/baseline.h"
#include "host_analyzer/report/known/suppressions.h"
#include "host_analyzer/report/renderers.h"
#include "tests/fuzz/harness.h"

namespace npusan::fuzz {
namespace {

template <class Reader>
void addOrRefuse(Reader& reader, std::string_view text) {
  try {
    reader.add("file", text);
  } catch (const InputError& error) {
    require(std::string_view(error.what()).starts_with("file:"), "a refusal names the file and the line");
  }
}

void fuzzSuppressions(std::string_view text) {
  const std::string name(text.substr(0, std::min<size_t>(text.find('\0'), 40)));
  Stacks stacks;
  const StackId stack = stacks.push(kNoStack, {"/project", "src/kernel.asc", name, "", 1});
  Verdict verdict(stacks);
  verdict.findings.push_back({Kind::Race, "", {{.stack = stack}}, name});
  static const ReportOptions options;

  Baseline baseline;
  addOrRefuse(baseline, text);
  require(baseline.covers(verdict).size() == 1, "a baseline answers for each finding");

  Suppressions given;
  addOrRefuse(given, text);
  const size_t entries = given.unused().size();
  const bool covered = given.covers(verdict, options.sources).front();
  require(covered == (given.unused().size() < entries), "only an entry suppresses");

  const std::string rendered = renderSuppressions(verdict, options);
  requireSafeOnTerminal(rendered);
  Suppressions written;
  written.add("written", rendered);
  require(written.covers(verdict, options.sources).front(), "a written suppression covers its finding");
}

}  // namespace
}  // namespace npusan::fuzz

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  npusan::fuzz::fuzzSuppressions({bytes, size});
  return 0;
}
