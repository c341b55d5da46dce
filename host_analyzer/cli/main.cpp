// Reads the command line of `npusan`, and starts the command.
#include <CLI/CLI.hpp>
#include <csignal>

#include "host_analyzer/base/words.h"
#include "host_analyzer/cli/arguments.h"
#include "host_analyzer/cli/named_outputs.h"
#include "host_analyzer/cli/options.h"
#include "host_analyzer/commands/explain.h"
#include "host_analyzer/commands/op.h"
#include "host_analyzer/commands/requested_reports.h"
#include "host_analyzer/commands/timeline.h"
#include "host_analyzer/commands/toolkit.h"
#include "host_analyzer/compare/commands.h"
#include "host_analyzer/listing/print.h"
#include "host_analyzer/output/console.h"
#include "recorder/dump/checker_link.h"
#include "recorder/dump/messages.h"

namespace npusan {
namespace {

constexpr const char* kExamples = R"(Examples:
  npusan toolkit ~/cann-9.1.0 && . ~/cann-9.1.0/set_env.sh
  npusan-cc --sanitizer add.asc -o add && npusan run -- ./add
  npusan op path/to/operator --sweep --budget 60
  npusan run --report sarif:npusan.sarif --report html:npusan.html -- ctest
  npusan run --dump shard1.npurec -- ./tests.sh
  npusan check dumps/ --baseline known.json --report github
  npusan debug -- ./add
  npusan explain race

Exit status: 0 clean, 1 errors found, 2 bad usage or input, 3 incomplete check, 4 the program failed)";

constexpr size_t kDefaultPrintLimit = 100;

Grammar grammarOf(const CLI::App& app) {
  Grammar grammar;
  for (const CLI::App* command : app.get_subcommands({})) {
    auto& options = grammar[command->get_name()];
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_group().empty()) continue;
      OptionSyntax syntax{option->get_items_expected_max() > 0,
                          CLI::detail::split(option->get_type_name(), '|')};
      if (syntax.choices.size() < 2) syntax.choices.clear();
      for (const std::string& name : option->get_snames()) options["-" + name] = syntax;
      for (const std::string& name : option->get_lnames()) options["--" + name] = syntax;
    }
  }
  for (const Kind kind : allKinds()) grammar["explain"][""].choices.emplace_back(infoOf(kind).name);
  return grammar;
}

Words wordsOfVariable(const char* name) {
  const char* text = std::getenv(name);
  return CLI::detail::split_up(text == nullptr ? "" : text);
}

// A run around this one puts these records into the files that it took from the same variable.
Words environmentOptions() {
  Words options = wordsOfVariable(environment::kOptions);
  if (namedOutputs(options).empty() || !findChecker()) return options;
  return withoutOutputs(options, namedOutputs(wordsOfVariable(environment::kAppliedOptions)));
}

// The command line comes last, and so wins.
Words withEnvironmentOptions(Words own, const Words& options, const Grammar& grammar, RunOptions& run) {
  const Words program = {"program"};
  Words trial = options;
  trial.insert(trial.begin(), "run");
  trial.push_back(program.front());
  const CommandLine line = splitCommandLine(trial, grammar);
  if (line.program != program)
    throw UsageError(fmt::format("{} must hold only options, each with its value", environment::kOptions));
  const std::vector<NamedOutput> outputs = namedOutputs(line.own);
  requireOneNameEach(outputs);
  for (const NamedOutput& output : outputs) run.sharedNames.insert(output.name);
  for (const NamedOutput& output : namedOutputs(own)) run.sharedNames.erase(output.name);
  own.insert(own.begin() + 1, line.own.begin() + 1, line.own.end());
  return own;
}

// So that the write fails and is reported, as on a full disk. Unlike SIG_IGN, the program does not inherit
// this.
void survive(int signal) {
  if (std::signal(signal, [](int /*signal*/) {}) == SIG_IGN) std::signal(signal, SIG_IGN);
}

void sayFailure(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr) return say("npusan: error: out of memory\n");
  say("error", error.what());
}

ExitStatus dispatch(const Words& arguments) {
  CLI::App app("npusan: a memory sanitizer for Ascend AI Core kernels", "npusan");
  app.set_version_flag("-V,-v,--version", "npusan " NPUSAN_VERSION);
  app.require_subcommand(1);
  app.footer(kExamples);
  app.option_defaults()->take_last();
  CheckOptions check{.report = {.printLimit = kDefaultPrintLimit}};
  RunOptions run;
  TimelineOptions timeline;
  Words dumps;
  std::string dump;
  std::string format = "text";
  std::string kind;

  CLI::App* runner =
      app.add_subcommand("run", "Run, record and check: npusan run [options] -- PROGRAM [ARG...]");
  addRunOptions(*runner, run);
  addCheckOptions(*runner, check);
  addCoverageOption(*runner, check);
  CLI::App* debugger = app.add_subcommand(
      "debug", "Stop in gdb at the first finding: npusan debug [options] -- PROGRAM [ARG...]");
  addRunOptions(*debugger, run);
  addDebugOptions(*debugger, run.stopAt);
  addCheckOptions(*debugger, check);
  addCoverageOption(*debugger, check);
  CLI::App* checker = app.add_subcommand("check", "Check the records in dumps, and merge the findings");
  checker->add_option("DUMP", dumps, "From npusan run --dump, or a folder of *.npurec")->take_all();
  addCheckOptions(*checker, check);
  CLI::App* printer = app.add_subcommand("print", "Show a dump's records with their footprints");
  printer->add_option("DUMP", dump, "From npusan run --dump")->required();
  oneOf(printer->add_option("--format", format), "text|jsonl");
  CLI::App* drawer = app.add_subcommand("timeline", "Draw dumps as Chrome trace JSON, for Perfetto");
  drawer->add_option("DUMP", dumps, "From npusan run --dump, or a folder of *.npurec")
      ->take_all()
      ->required();
  addTimelineOptions(*drawer, timeline);
  CompareOptions compare;
  CLI::App* informer = app.add_subcommand("info", "Say what data holds, and which analyses it supports");
  addCompareOptions(*informer, "DATA", compare);
  CLI::App* differ =
      app.add_subcommand("diff", "Find the first operation with equal inputs and different outputs");
  addCompareOptions(*differ, "TARGET", compare);
  addList(*differ, "--exclude-api", compare.excluded, "Pass over names that begin with this; repeatable")
      ->type_name("PREFIX")
      ->delimiter(',');
  ToolkitOptions toolkit;
  CLI::App* maker =
      app.add_subcommand("toolkit", "Lay out a stand-in for the vendor's toolkit; then `. DIR/set_env.sh`");
  addToolkitOptions(*maker, toolkit);
  OperatorRequest request;
  CLI::App* sweeper =
      app.add_subcommand("op", "Build an operator project, and check it on one case or across shapes");
  addModelOptions(*sweeper, run);
  addOperatorOptions(*sweeper, request);
  addAnalysisOptions(*sweeper, check);
  addJudgingOptions(*sweeper, check);
  addReportOptions(*sweeper, check);
  addCoverageOption(*sweeper, check);
  addDebugOptions(*sweeper, run.stopAt);
  CLI::Option* debugs =
      sweeper->add_flag("--debug", run.debug, "Stop in gdb at the first finding, in its smallest case");
  for (const char* name : {"--finding", "--side"}) sweeper->get_option(name)->needs(debugs);
  CLI::App* explainer = app.add_subcommand("explain", "Say what a kind of finding means, and how to fix it");
  explainer->add_option("KIND", kind, "Without it, the kinds are listed");

  const Grammar grammar = grammarOf(app);
  // For the shell's completion script.
  if (!arguments.empty() && arguments.front() == "--complete") {
    for (const std::string& word : completions({arguments.begin() + 1, arguments.end()}, grammar))
      fmt::print("{}\n", word);
    return ExitStatus::Clean;
  }
  const CommandLine line = splitCommandLine(arguments, grammar);
  const bool runs = !line.own.empty() && runsProgram(line.own.front());
  const Words inherited = runs ? environmentOptions() : Words();
  const auto execute = [&]() -> ExitStatus {
    requireOneNameEach(namedOutputs(line.own));
    const Words own = runs ? withEnvironmentOptions(line.own, inherited, grammar, run) : line.own;
    try {
      app.parse(Words(own.rbegin(), own.rend()));
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) {
        throw UsageError(fmt::format("{}; see npusan --help{}", error.what(),
                                     own == line.own ? "" : " and NPUSAN_OPTIONS"));
      }
      app.exit(error);
      return ExitStatus::Clean;
    }
    if (maker->parsed()) toolkitCommand(toolkit);
    if (explainer->parsed()) return explainCommand(kind);
    for (const std::string& input : {dump, compare.target, compare.golden})
      Outputs().protect(input, "the input");
    if (printer->parsed()) return printCommand(dump, format == "jsonl");
    if (informer->parsed()) return infoCommand(compare);
    if (differ->parsed()) return diffCommand(compare);
    survive(SIGPIPE);
    if (drawer->parsed()) return timelineCommand(dumps, timeline);
    if (sweeper->parsed()) return operatorCommand(request, run, check);
    if (checker->parsed()) {
      if (dumps.empty()) throw UsageError("no dump to check; see npusan --help");
      return checkCommand(dumps, check);
    }
    run.command = line.program;
    run.debug = debugger->parsed();
    if (run.command.empty()) throw UsageError("no program to run; see npusan --help");
    return runCommand(run, check);
  };

  Words words = inherited;
  words.insert(words.end(), line.own.begin(), line.own.end());
  const EarlierReports earlier(namedOutputs(words));
  try {
    return execute();
  } catch (const std::exception& error) {
    sayFailure(error);
    words.insert(words.end(), line.program.begin(), line.program.end());
    earlier.withdraw(words);
    if (!line.program.empty()) tellOuterRun(line.program.front(), error.what());
    return ExitStatus::BadUsage;
  }
}

}  // namespace
}  // namespace npusan

int main(int argc, char** argv) {
  using namespace npusan;
  survive(SIGXFSZ);
  try {
    occupyStandardDescriptors();
    const ExitStatus status = dispatch({argv + 1, argv + argc});
    if (status != ExitStatus::BadUsage) requireConsoleWritten();
    return indexOf(status);
  } catch (const std::exception& error) {
    sayFailure(error);
  }
  return indexOf(ExitStatus::BadUsage);
}
