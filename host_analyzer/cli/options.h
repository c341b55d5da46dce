// The options of each command. They are inline, as CLI11 is slow to compile and only main.cpp needs them.
#pragma once

#include <CLI/CLI.hpp>

#include "host_analyzer/base/words.h"
#include "host_analyzer/cli/needless_options.h"
#include "host_analyzer/commands/op.h"
#include "host_analyzer/commands/requested_reports.h"
#include "host_analyzer/commands/timeline.h"
#include "host_analyzer/commands/toolkit.h"
#include "host_analyzer/compare/commands.h"
#include "host_analyzer/output/console.h"
#include "recorder/chip/soc.h"
#include "recorder/dump/schedule_name.h"
#include "recorder/ring/ring.h"

namespace npusan {

template <NamedEnum Enum>
std::map<std::string, Enum> choicesOf() {
  std::map<std::string, Enum> choices;
  for (unsigned i = 0; i < kEnumSize<Enum>; ++i)
    choices.emplace(nameOf(static_cast<Enum>(i)), static_cast<Enum>(i));
  return choices;
}

// Help and completion both read the choices from the type name.
inline CLI::Option* oneOf(CLI::Option* option, const std::string& choices) {
  return option->type_name(choices)->check(CLI::IsMember(CLI::detail::split(choices, '|')).description(""));
}

inline CLI::Option* wholeNumber(CLI::Option* option) {
  return option->type_name("N")->check([](const std::string& value) {
    return value.find_first_not_of("0123456789") == value.npos ? "" : "'" + value + "' is not a whole number";
  });
}

// NaN would pass every test of a range.
inline CLI::Option* inSeconds(CLI::Option* option) {
  return option->type_name("SECONDS")->check([](const std::string& value) {
    return std::isnan(std::strtod(value.c_str(), nullptr)) ? "'" + value + "' is not a number" : "";
  });
}

template <class Item>
CLI::Option* addList(CLI::App& command, const std::string& name, std::vector<Item>& list,
                     const std::string& help) {
  return command.add_option(name, list, help)->allow_extra_args(false)->take_all();
}

inline CLI::Option* addAction(CLI::App& command, const std::string& name, const std::string& help,
                              const std::function<void(const std::string&)>& action) {
  return command.add_option_function<std::string>(name, action, help);
}

inline void addSelectionOptions(CLI::App& command, Selection& selection) {
  addList(command, "--kernel-name", selection.kernels, "Only kernels whose name contains this; repeatable");
  wholeNumber(addList(command, "--launch", selection.launches, "Only this launch, from 0; repeatable"))
      ->delimiter(',');
  wholeNumber(addList(command, "--block-id", selection.blocks, "Only this block; repeatable"))
      ->delimiter(',');
}

inline void addAnalysisOptions(CLI::App& command, CheckOptions& check) {
  command.option_defaults()->group("What to check");
  const auto chooseTools = [&check](const Words& names) {
    check.analysis.tools.reset();
    for (const std::string& name : names) check.analysis.tools.set(indexOf(choicesOf<Tool>().at(name)));
  };
  oneOf(command.add_option_function<Words>("-t,--tool", chooseTools, "Repeatable. Default: all four"),
        "memcheck|racecheck|initcheck|synccheck")
      ->allow_extra_args(false)
      ->take_all();
  command.add_flag("--strict-init", check.analysis.strictInit,
                   "Report every read of an undefined byte, padding included");
  command.callback([&analysis = check.analysis] {
    if (analysis.strictInit) analysis.tools.set(indexOf(Tool::initcheck));
  });
  command.add_flag("--leak-check", check.analysis.leakCheck, "Report GM that is never freed");
  for (const char* name : {"--check-device-heap", "--check-cann-heap"}) {
    command.add_flag_function(
        name, [&check](int64_t count) { check.analysis.leakCheck |= count > 0; },
        "As in msSanitizer: --leak-check");
  }
  command.add_flag("--check-unused-memory", check.analysis.unusedMemory, "Report GM that is never used");
  command.add_flag("--redundant-sync", check.redundantSync,
                   "Note barriers and flag pairs that could be removed");
}

constexpr const char* kCountingGroup = "Which findings count";

inline void addJudgingOptions(CLI::App& command, CheckOptions& check) {
  command.option_defaults()->group(kCountingGroup);
  addList(command, "--suppressions", check.suppressions, "Not those that match an entry; repeatable")
      ->type_name("FILE");
  addList(command, "--baseline", check.baselines, "Not those in an earlier JSON report; repeatable")
      ->type_name("FILE");
  oneOf(
      addAction(command, "--fail-on", "The least severity that gives status 1. Default: error",
                [&check](const std::string& name) { check.report.failOn = choicesOf<Severity>().at(name); }),
      "error|warning");
}

inline void addReportOptions(CLI::App& command, CheckOptions& check) {
  command.option_defaults()->group("Reports");
  addList(command, "--report", check.reports, "Add :FILE to write it to a file; repeatable. Default: text")
      ->type_name(fmt::format("{}", fmt::join(reportFormats(), "|")));
  const auto setRoots = [&check](const Words& roots) { check.report.sources = SourceTree(roots); };
  command
      .add_option_function<Words>("--source-root", setRoots,
                                  "What paths are relative to; repeatable. Default: the git checkout")
      ->type_name("DIR")
      ->allow_extra_args(false)
      ->take_all();
  wholeNumber(command.add_option("--print-limit", check.report.printLimit,
                                 "Findings to print in text, github and markdown; 0 for all. Default: 100"));
  command.add_option("--log-file", check.logFile, "Write the text report here, and print only its summary")
      ->type_name("FILE");
  oneOf(addAction(command, "--log-level", "With error, warnings and notes are not printed",
                  [&check](const std::string& level) {
                    check.report.leastPrinted = level == "error" ? Severity::error : Severity::note;
                  }),
        "info|warn|error");
  command.add_flag("--full-backtrace", check.report.fullStacks, "Print the library's frames too");
  oneOf(command.add_option("--color", check.colour, "Default: on a terminal, unless NO_COLOR is set"),
        "auto|always|never");
  inSeconds(command.add_option_function<double>(
                "--progress", [&check](double seconds) { check.progressSeconds = seconds; },
                "Time between progress lines; 0 for none. Default: 2 on a terminal, else 60"))
      ->check(CLI::NonNegativeNumber.description(""));
}

inline void addNeedlessOptions(CLI::App& command) {
  command.option_defaults()->group("Accepted from msSanitizer, and not needed");
  for (const NeedlessOption& option : kNeedlessOptions) {
    const std::string name(option.name);
    const std::string reason(option.reason);
    const auto explain = [name, reason](const auto& /*value*/) {
      say("note", fmt::format("{} is not needed: {}", name, reason));
    };
    switch (option.value) {
      case NeedlessOption::Value::Switch: command.add_flag_function(name, explain, reason); break;
      case NeedlessOption::Value::Number: wholeNumber(addAction(command, name, reason, explain)); break;
      case NeedlessOption::Value::Word:
        oneOf(addAction(command, name, reason, explain), std::string(option.words));
        break;
    }
  }
}

inline void addCheckOptions(CLI::App& command, CheckOptions& check) {
  addAnalysisOptions(command, check);
  command.option_defaults()->group(kCountingGroup);
  addSelectionOptions(command, check.selection);
  addJudgingOptions(command, check);
  addReportOptions(command, check);
  addNeedlessOptions(command);
}

inline void addModelOptions(CLI::App& command, RunOptions& run) {
  command.add_option("--dump", run.dump, "Also keep the records")->type_name("FILE");
  command
      .add_option("--soc", run.soc,
                  "Such as Ascend910B4. Default: the first chip of the program's architecture")
      ->type_name("NAME")
      ->check([](const std::string& name) { return findSoc(name) ? "" : "unknown SoC '" + name + "'"; });
  command.add_option("--schedule", run.schedule, "When asynchronous work takes effect. Default: eager")
      ->type_name("eager|late|late:FILE:LINE|seed:N")
      ->check([](const std::string& name) {
        return ScheduleName::parse(name) ? "" : fmt::format("'{}' is not {}", name, ScheduleName::kForms);
      });
  command.add_flag("--confirm", run.confirm,
                   "Rerun under schedules aimed at each race, and say what changes");
}

inline void addRunOptions(CLI::App& command, RunOptions& run) {
  command.set_version_flag("-V,-v,--version", "npusan " NPUSAN_VERSION);
  addModelOptions(command, run);
  command.add_flag("--trials", run.trials)->group("");
  // From an instrumented program that was started on its own. With no group it is not listed.
  command.add_option("--argv0", run.programName)->group("");
  inSeconds(command.add_option("--timeout", run.timeoutSeconds,
                               "End the program after this long. Default: 0, never"))
      ->check(CLI::NonNegativeNumber.description(""));
  command.add_option("--ring-size", run.ringBytes, "Bytes of ring for each core. Default: 65536")
      ->check(CLI::Range(kMinRingBytes, kMaxRingBytes));
  oneOf(command.add_option("--on-full", run.onFull, "What a core does when its ring is full. Default: wait"),
        "wait|drop");
  oneOf(command.add_option("--level", run.level, "How much is recorded. Default: instruction"),
        "api|op|task|instruction");
  command.add_flag("--record-from-start", run.recordFromStart,
                   "With no, recording waits for npusanStartRecording. Default: yes");
  command.add_option("--devices", run.devices, "How many devices the program is told of. Default: 8")
      ->type_name("N")
      ->check(CLI::Range(1, 256).description(""));
  inSeconds(command.add_option(
                "--idle-limit", run.idleSeconds,
                "Give up a wait when all have been idle this long. Default: 8, and 10 for a background job"))
      ->check(CLI::PositiveNumber.description(""));
  command.add_flag("--checksums", run.checksums, "Record the CRC-32 of each launch's inputs and outputs");
}

inline void addCoverageOption(CLI::App& command, CheckOptions& check) {
  command.add_option("--coverage", check.coverage, "Write the lines and branches that kernels ran, for lcov")
      ->type_name("FILE")
      ->group("Reports");
}

inline void addDebugOptions(CLI::App& command, DebugChoice& stopAt) {
  const CLI::Validator fromOne = CLI::PositiveNumber.description("");
  command.option_defaults()->group("Where gdb stops");
  wholeNumber(
      command.add_option("--finding", stopAt.finding, "By its place in the report. Default: the first"))
      ->check(fromOne);
  wholeNumber(
      command.add_option("--side", stopAt.side, "Only at this side. Default: at both sides of a race"))
      ->check(fromOne);
}

inline void addOperatorOptions(CLI::App& command, OperatorRequest& request) {
  command.add_option("DIR", request.folder, "The folder with op_host/ and op_kernel/")->required();
  command.add_option("--name", request.type, "Only this operator of the project")->type_name("TYPE");
  addList(command, "-D", request.macros, "A macro for host and kernel; repeatable")
      ->type_name("NAME[=VALUE]");
  wholeNumber(
      command.add_option("-j,--jobs", request.jobs, "Processes at one time. Default: one for each core"));

  wholeNumber(
      command.add_option("--timeout", request.caseSeconds,
                         "End a case after this long. Default: 30, and for a stated case 30 for each MiB"))
      ->type_name("SECONDS")
      ->check(CLI::PositiveNumber.description(""));

  command.option_defaults()->group("Cases");
  addList(command, "--input", request.inputs, "Such as x=float16:3x17, or x=MxN for a sweep; repeatable")
      ->type_name("NAME=TENSOR");
  addList(command, "--result", request.outputs, "The same, where shape inference does not tell; repeatable")
      ->type_name("NAME=TENSOR");
  addList(command, "--attr", request.attributes, "Such as dim=-1; repeatable")->type_name("NAME=VALUE");
  addList(command, "--size", request.sizes, "Limits a size of the sweep, as in N=8..4096/8; repeatable")
      ->type_name("NAME=RANGE");
  addList(command, "--cases", request.caseFiles, "A JSON or CSV file of cases; repeatable")
      ->type_name("FILE");

  command.option_defaults()->group("The sweep");
  command.add_flag("--sweep", request.sweep, "Search shapes, types and attributes for faults");
  constexpr double kLongestBudget = 1e7;
  inSeconds(command.add_option_function<double>(
                "--budget",
                [&request](double seconds) { request.budgetMilliseconds = std::llround(1000 * seconds); },
                "Time for the search, without the builds. Default: 60"))
      ->check(CLI::Range(0.1, kLongestBudget).description(""));
  wholeNumber(command.add_option("--seed", request.seed, "Default: 1"));
  addAction(command, "--shard", "Run the Kth of N shares of the cases", [&request](const std::string& text) {
    const Words parts = CLI::detail::split(text, '/');
    if (parts.size() != 2 || !CLI::detail::lexical_cast(parts[0], request.shard) ||
        !CLI::detail::lexical_cast(parts[1], request.shards) || request.shard < 1 ||
        request.shard > request.shards)
      throw CLI::ValidationError("--shard", "'" + text + "' is not K/N with K from 1 to N");
  })->type_name("K/N");
  wholeNumber(
      command.add_option("--max-builds", request.mostBuilds,
                         "Most builds of a kernel, which needs one for each row of types. Default: 16"))
      ->check(CLI::PositiveNumber.description(""));
}

inline void addTimelineOptions(CLI::App& command, TimelineOptions& timeline) {
  command.add_option("-o,--output", timeline.output, "Where to write it")->type_name("FILE")->required();
  addSelectionOptions(command, timeline.selection);
  wholeNumber(command.add_option("--max-instructions", timeline.maxInstructions,
                                 fmt::format("Instructions to draw. Default: {}", timeline.maxInstructions)));
}

inline void addCompareOptions(CLI::App& command, const std::string& first, CompareOptions& compare) {
  command
      .add_option(first, compare.target,
                  "A dump, msprobe's dump.json, CSV, XLSX or .vis.db, or a folder of them")
      ->required();
  command.add_option("GOLDEN", compare.golden, "The other run, unless the first path is a comparison");
  oneOf(command.add_option("--format", compare.format), "text|json");
}

inline void addToolkitOptions(CLI::App& command, ToolkitOptions& toolkit) {
  command.add_option("DIR", toolkit.folder, "Where to lay it out, such as ~/cann-9.1.0")->required();
  const auto addSource = [&](const std::string& name, const std::string& help) {
    addAction(command, "--" + name, help, [&toolkit, name](const std::string& folder) {
      toolkit.sources[name] = folder;
    })->type_name("DIR");
  };
  addSource("ascendc", "An asc-devkit checkout or a CANN toolkit. Default: $ASCEND_HOME_PATH");
  for (const char* name : {"opbase", "metadef", "runtime"})
    addSource(name, fmt::format("A checkout of {}. Default: the one beside Ascend C", name));
}

}  // namespace npusan
