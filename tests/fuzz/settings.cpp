#include <sstream>

#include "host_analyzer/cli/named_outputs.h"
#include "host_analyzer/report/known/baseline.h"
#include "host_analyzer/report/known/suppressions.h"
#include "host_analyzer/report/renderers.h"
#include "recorder/dump/schedule_name.h"
#include "runtime/recording/ctest.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/targets.h"

namespace npusan::fuzz {
namespace {

// The text also gives the names that a written suppression has to match.
void readKnownFindings(std::string_view text) {
  const std::string name(text.substr(0, std::min<size_t>(text.find('\0'), 40)));
  Stacks stacks;
  const StackId stack = stacks.push(kNoStack, {"/project", "src/kernel.asc", name, "", 1});
  Verdict verdict(stacks);
  verdict.findings.push_back({Kind::Race, "", {{.stack = stack}}, name});
  static const ReportOptions options;

  Baseline baseline;
  accepts([&] { baseline.add("file", text); });
  require(baseline.covers(verdict).size() == 1, "a baseline answers for each finding");

  Suppressions given;
  accepts([&] { given.add("file", text); });
  const size_t entries = given.unused().size();
  const bool covered = given.covers(verdict, options.sources).front();
  require(covered == (given.unused().size() < entries), "only an entry suppresses");

  const std::string rendered = renderSuppressions(verdict, options);
  requireSafeOnTerminal(rendered);
  Suppressions written;
  written.add("written", rendered);
  require(written.covers(verdict, options.sources).front(), "a written suppression covers its finding");
}

void readOptions(std::string_view text) {
  constexpr size_t kMostWords = 16;
  static const Grammar::mapped_type kOptions = {
      {"--dump", {true}}, {"--report", {true, {"json", "text"}}}, {"--leak-check", {}}};
  static const Grammar kGrammar = {{"run", kOptions}, {"debug", kOptions}, {"op", kOptions}};
  Words words;
  std::istringstream stream{std::string(text)};
  for (std::string word; words.size() < kMostWords && std::getline(stream, word, ' ');) words.push_back(word);
  completions(words, kGrammar);
  const Words own = splitCommandLine(words, kGrammar).own;
  accepts([&] { requireOneNameEach(namedOutputs(own)); });
  require(namedOutputs(withoutOutputs(own, namedOutputs(own))).empty(), "no unwanted output is left");
  for (const std::string& word : words) {
    if (const std::optional<ScheduleName> name = ScheduleName::parse(word))
      require(ScheduleName::parse(name->text()).has_value(), "a schedule's name can be read back");
  }
}

}  // namespace

void fuzzSettings(std::string_view text) {
  readKnownFindings(text);
  readOptions(text);
  model::nameOfCTest(scratchFile("build/CTestTestfile.cmake", text).parent_path(), {"sh", "/test", "1"});
}

}  // namespace npusan::fuzz
