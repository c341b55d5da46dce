#include "host_analyzer/commands/op.h"

#include <fcntl.h>
#include <poll.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <ranges>
#include <sstream>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/output/console.h"
#include "host_analyzer/report/known/fingerprint.h"
#include "host_analyzer/run/child.h"
#include "host_analyzer/run/processes.h"
#include "recorder/dump/wire.h"

namespace npusan {
namespace {

std::vector<std::string> optionsThatChangeFindings(const RunOptions& run, const AnalysisOptions& analysis) {
  std::vector<std::string> options;
  for (unsigned tool = 0; tool < kEnumSize<Tool> && !analysis.tools.all(); ++tool) {
    if (analysis.tools[tool]) options.push_back(fmt::format("--tool={}", nameOf(static_cast<Tool>(tool))));
  }
  if (analysis.strictInit) options.emplace_back("--strict-init");
  if (analysis.unusedMemory) options.emplace_back("--check-unused-memory");
  if (!run.schedule.empty()) options.push_back("--schedule=" + run.schedule);
  if (!run.soc.empty()) options.push_back("--soc=" + run.soc);
  return options;
}

// Returns why it has left no result, if so. An interrupted search still reports what it has found.
std::optional<std::string> runSearch(const std::string& folder) {
  constexpr std::chrono::seconds kGrace(10);
  const std::string program =
      std::filesystem::canonical("/proc/self/exe").parent_path().parent_path() / "libexec/npusan-op";
  Child search({program, folder}, program, {});
  std::optional<std::chrono::steady_clock::time_point> deadline;
  // The runs that it has started tidy up if they are asked to end.
  while (!search.ended() || !descendants().empty()) {
    if (deadline && std::chrono::steady_clock::now() > *deadline) break;
    pollfd watched{search.fd(), POLLIN, 0};
    poll(&watched, 1, 1000);
    const Child::Signals signals = search.takeSignals();
    if (deadline || (signals.interrupt == 0 && !search.ended())) continue;
    deadline = std::chrono::steady_clock::now() + kGrace;
    if (!signals.fromTerminal) search.signalAll(search.ended() ? SIGTERM : signals.interrupt);
  }
  if (!search.ended()) return "npusan was interrupted, and the search did not stop";
  if (const int signal = search.fatalSignal())
    return fmt::format("the search was killed by signal {} ({})", signal, strsignal(signal));
  if (search.exitCode() != 0) throw UsageError("the search has failed");
  return std::nullopt;
}

OperatorResult searchIn(const std::string& folder, const OperatorRequest& request) {
  std::string bytes;
  appendField(bytes, request);
  const std::string file = folder + "/" + kOperatorRequestFile;
  writeAll(FileDescriptor(creat(file.c_str(), S_IRUSR)).get(), bytes, file);

  OperatorResult result;
  if (const std::optional<std::string> failure = runSearch(folder)) {
    result.gaps = {*failure + ", so what it had found is lost"};
  } else {
    FieldReader(readFile(folder + "/" + kOperatorResultFile)).read(result);
  }
  if (result.command.empty()) result.command = {"/bin/true"};
  if (result.error.empty()) return result;
  // A compiler's messages follow the first line.
  std::istringstream lines(result.error);
  std::string cause;
  std::getline(lines, cause);
  for (std::string line; std::getline(lines, line);) say("  " + printable(line) + "\n");
  throw UsageError(cause.substr(0, cause.find_last_not_of(':') + 1));
}

void adopt(Finding& finding, const Witness& witness) {
  finding.shapes = witness.shapes;
  finding.repeat = witness.command;
  finding.tests = {};
  if (!witness.assumption.empty())
    finding.assumption += (finding.assumption.empty() ? "" : "; ") + witness.assumption;
  if (witness.doubtful) finding.severity = std::min(finding.severity, Severity::warning);
}

// Findings that were apart in the search can fold into one here, which then has one of their fingerprints.
void adoptWitnesses(Verdict& verdict, const std::vector<Witness>& witnesses) {
  std::set<std::string_view> shown;
  for (Finding& finding : verdict.findings) {
    const std::vector<std::string_view> cases = verdict.tests.of(finding.tests);
    shown.insert(cases.begin(), cases.end());
    auto witness =
        std::ranges::find(witnesses, fingerprintOf(finding, verdict.stacks), &Witness::fingerprint);
    if (witness == witnesses.end())
      witness = std::ranges::find_first_of(witnesses, cases, {}, &Witness::command);
    if (witness != witnesses.end()) adopt(finding, *witness);
  }
  for (const Witness& witness : witnesses) {
    if (!shown.contains(witness.command))
      verdict.noteGap("a finding of the search did not show again in the last run of " + witness.command);
  }
}

void addFault(Verdict& verdict, const TilingFault& fault) {
  StackId stack = kNoStack;
  for (const auto& place : fault.stack | std::views::reverse) {
    stack = verdict.stacks.push(stack, {.directory = "/",
                                        .file = place.file,
                                        .function = place.function,
                                        .text = place.text,
                                        .line = place.line,
                                        .column = place.column});
  }
  Finding finding{.kind = Kind::TilingFault,
                  .message = fault.message,
                  .sites = {hostSite("tiling", fault.type, stack)},
                  .count = fault.count,
                  .key = {Kind::TilingFault, stack}};
  adopt(finding, fault.witness);
  verdict.findings.push_back(std::move(finding));
}

void amendVerdict(Verdict& verdict, const OperatorResult& result) {
  adoptWitnesses(verdict, result.witnesses);
  for (const TilingFault& fault : result.faults) addFault(verdict, fault);
  // The search gives its own reason if it launched nothing.
  verdict.leaveIdlenessToOuterRun();
  for (const std::string& gap : result.gaps) verdict.noteGap(gap);
  for (const std::string& remark : result.remarks) verdict.noteRemark(remark);
  verdict.kernels.insert(result.kernels.begin(), result.kernels.end());
  verdict.operators = result.operators;
  verdict.searchedRecords = result.records;
  verdict.launches = result.launches;
}

}  // namespace

ExitStatus operatorCommand(OperatorRequest request, RunOptions run, const CheckOptions& check) {
  if (check.redundantSync && (request.sweep || (request.inputs.empty() && request.caseFiles.empty())))
    throw UsageError("--redundant-sync needs stated cases, and no --sweep");
  request.soc = run.soc;
  request.debug = run.debug;
  request.checkOptions = optionsThatChangeFindings(run, check.analysis);
  if (check.progressSeconds) request.progressMilliseconds = static_cast<i64>(1000 * *check.progressSeconds);
  run.command = {request.folder};
  run.command.insert(run.command.end(), request.caseFiles.begin(), request.caseFiles.end());
  OperatorResult result;
  const ExitStatus status =
      runCommand(run, check,
                 {[&](const std::string& folder) { return (result = searchIn(folder, request)).command; },
                  [&](Verdict& verdict) { amendVerdict(verdict, result); }});
  // No record shows these.
  if (status == ExitStatus::Errors && !result.faults.empty())
    tellOuterRun(request.folder, "it found a tiling-fault");
  return status;
}

}  // namespace npusan
