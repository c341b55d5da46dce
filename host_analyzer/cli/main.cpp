// The command line of `npusan`.
#include <CLI/CLI.hpp>

#include "host_analyzer/cli/commands.h"
#include "host_analyzer/cli/files.h"
#include "host_analyzer/report/words.h"
#include "recorder/ring.h"
#include "recorder/soc.h"

namespace npusan {
namespace {

template <NamedEnum Enum>
std::map<std::string, Enum> choicesOf() {
  std::map<std::string, Enum> choices;
  for (unsigned i = 0; i < kEnumSize<Enum>; ++i)
    choices.emplace(nameOf(static_cast<Enum>(i)), static_cast<Enum>(i));
  return choices;
}

void addCheckOptions(CLI::App& command, CheckOptions& check) {
  const auto chooseTools = [&check](const std::vector<std::string>& names) {
    check.analysis.tools.reset();
    for (const std::string& name : names) check.analysis.tools.set(indexOf(choicesOf<Tool>().at(name)));
  };
  command
      .add_option_function<std::vector<std::string>>("-t,--tool", chooseTools,
                                                     "A check to make; repeatable. Default: all four")
      ->check(CLI::IsMember(choicesOf<Tool>()))
      ->allow_extra_args(false);
  command.add_option("--report", check.reports, "A report to write; repeatable. Formats: text, json")
      ->type_name("FORMAT[:FILE]")
      ->allow_extra_args(false);
  const auto failOn = [&check](const std::string& name) { check.failOn = choicesOf<Severity>().at(name); };
  command
      .add_option_function<std::string>("--fail-on", failOn,
                                        "The least severity that gives status 1. Default: error")
      ->check(CLI::IsMember({"error", "warning"}));
  command.add_flag("--strict-init", check.analysis.strictInit,
                   "Report every read of an undefined byte, padding included");
  command.add_flag("--redundant-sync", check.redundantSync,
                   "Note barriers and flag pairs that could be removed");
}

void addRunOptions(CLI::App& command, RunOptions& run) {
  command.add_option("--dump", run.dump, "Also keep the records")->type_name("FILE");
  command
      .add_option("--soc", run.soc,
                  "Such as Ascend910B4. Default: the first chip of the program's architecture")
      ->type_name("NAME")
      ->check([](const std::string& name) { return findSoc(name) ? "" : "unknown SoC '" + name + "'"; });
  command.add_option("--ring-size", run.ringBytes, "Bytes of ring for each core. Default: 65536")
      ->check(CLI::Range(kMinRingBytes, kMaxRingBytes));
  command.add_option("--on-full", run.onFull, "What a core does when its ring is full. Default: wait")
      ->check(CLI::IsMember({"wait", "drop"}));
  command.prefix_command();
}

// `npusan [options] [--] PROGRAM` is short for run. Everything after `--` is the program's.
std::vector<std::string> normalise(std::vector<std::string> words, const CLI::App& app,
                                   std::vector<std::string>& program) {
  if (const auto separator = std::ranges::find(words, "--"); separator != words.end()) {
    program.assign(separator + 1, words.end());
    words.erase(separator, words.end());
  }
  const auto isCommand = [&](const CLI::App* command) { return command->get_name() == words.front(); };
  const bool asksAbout = words.size() == 1 && (words[0] == "-h" || words[0] == "--help" || words[0] == "-v" ||
                                               words[0] == "--version");
  if (words.empty() ? !program.empty() : !asksAbout && app.get_subcommands(isCommand).empty())
    words.insert(words.begin(), "run");
  // An instrumented program that was started on its own passes this.
  if (std::erase(words, "--options-from-environment") > 0 && std::getenv("NPUSAN_OPTIONS") != nullptr) {
    for (const std::string& word : CLI::detail::split_up(std::getenv("NPUSAN_OPTIONS")))
      words.push_back(word);
  }
  return words;
}

int dispatch(const std::vector<std::string>& arguments) {
  CLI::App app("npusan: a memory sanitizer for Ascend AI Core kernels", "npusan");
  app.set_version_flag("-v,--version", "npusan " NPUSAN_VERSION);
  app.require_subcommand(1);
  CheckOptions check;
  RunOptions run;
  std::vector<std::string> dumps;
  std::string dump;
  std::string format = "text";

  CLI::App* runner =
      app.add_subcommand("run", "Run, record and check: npusan run [options] -- PROGRAM [ARG...]");
  addRunOptions(*runner, run);
  addCheckOptions(*runner, check);
  CLI::App* checker = app.add_subcommand("check", "Check the records in dumps");
  checker->add_option("DUMP", dumps, "From npusan run --dump");
  addCheckOptions(*checker, check);
  CLI::App* printer = app.add_subcommand("print", "Show a dump's records with their footprints");
  printer->add_option("DUMP", dump, "From npusan run --dump")->required();
  printer->add_option("--format", format)->check(CLI::IsMember({"text", "jsonl"}));

  std::vector<std::string> afterSeparator;
  try {
    const std::vector<std::string> words = normalise(arguments, app, afterSeparator);
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    throw UsageError(std::string(error.what()) + "; see npusan --help");
  }

  if (printer->parsed()) return indexOf(printCommand(dump, format == "jsonl"));
  if (checker->parsed()) {
    dumps.insert(dumps.end(), afterSeparator.begin(), afterSeparator.end());
    if (dumps.empty()) throw UsageError("no dump to check; see npusan --help");
    return indexOf(checkCommand(dumps, check));
  }
  run.command = runner->remaining();
  if (!run.command.empty() && run.command.front().starts_with('-'))
    throw UsageError("unknown option " + run.command.front());
  if (!run.command.empty() && !afterSeparator.empty()) run.command.emplace_back("--");
  run.command.insert(run.command.end(), afterSeparator.begin(), afterSeparator.end());
  if (run.command.empty()) throw UsageError("no program to run; see npusan --help");
  return indexOf(runCommand(run, check));
}

}  // namespace
}  // namespace npusan

int main(int argc, char** argv) {
  try {
    return npusan::dispatch({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "npusan: error: {}\n", npusan::printable(error.what()));
    return npusan::indexOf(npusan::ExitStatus::BadUsage);
  }
}
