#include "operators/sweep/runs.h"

#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "host_analyzer/findings/coverage.h"
#include "host_analyzer/findings/verdict.h"
#include "operators/base/interruption.h"
#include "operators/cases/json_values.h"
#include "recorder/dump/counter_file.h"

namespace npusan::op {
namespace {

// The port library has a function for each, which is named after it.
std::optional<u32> portOf(const llvm::json::Object& finding, const Signature& signature) {
  const llvm::json::Object* buffer = finding.getObject("buffer");
  for (const llvm::json::Value& frame : itemsOf(buffer != nullptr ? buffer->get("stack") : nullptr)) {
    const std::string function = foldedName(frame.getAsObject()->getString("function").value_or(""));
    if (function == "workspace") return signature.ports();
    for (u32 port = 0; port < signature.ports(); ++port) {
      if (function == (signature.isInput(port) ? "input" : "output") + foldedName(signature.port(port).name))
        return port;
    }
  }
  return std::nullopt;
}

bool isAboutTensor(const llvm::json::Object& finding) {
  const llvm::json::Object* buffer = finding.getObject("buffer");
  return buffer != nullptr && buffer->getString("description").value_or("").starts_with("tensor");
}

std::vector<LaunchOutcome> outcomesIn(const std::string& file) {
  std::vector<LaunchOutcome> outcomes;
  const std::string bytes = isRegularFile(file) ? readFile(file) : "";
  FieldReader reader(bytes);
  for (std::string_view outcome; reader.read(outcome), !outcome.empty();)
    outcomes.push_back(decoded<LaunchOutcome>(outcome));
  return outcomes;
}

}  // namespace

Words launcherCommand(const LaunchList& list, const fs::path& file, const Workshop& workshop) {
  writeWhole(file, encoded(list));
  return {workshop.installed.prefix / "libexec/npusan-op-launch", file};
}

Runs::Runs(Subject& subject)
    : subject_(subject),
      counts_(subject.workshop.scratch / kCountsFolder / subject.signature.definition.type) {
  fs::create_directories(counts_);
}

void Runs::start(std::vector<Trial> trials, double seconds, const std::function<void(Batch)>& done) {
  Workshop& workshop = subject_.workshop;
  if (workshop.jobs.full()) workshop.jobs.awaitOne();
  if (interrupted()) return;
  workshop.cache.renew();
  const std::string stem =
      workshop.scratch / fmt::format("{}-{}", subject_.signature.definition.type, ++batches_);
  LaunchList list{{}, static_cast<u64>(std::ceil(1000 * seconds)), stem + ".outcomes", counts_};
  for (const auto& [place, trial] : llvm::enumerate(trials))
    list.launches.push_back(subject_.launchOf(trial, std::to_string(place)));
  Words command = {
      workshop.installed.prefix / "bin/npusan", "run", "--trials", "--progress=0", "--log-file=/dev/null",
      "--report=json:" + stem + ".json"};
  llvm::append_range(command, subject_.request.checkOptions);
  command.emplace_back("--");
  llvm::append_range(command, launcherCommand(list, stem + ".list", workshop));
  workshop.jobs.start(command, workshop.scratch,
                      [=, this, trials = std::move(trials)](const Finished& finished) {
                        done(collect(trials, stem, finished));
                      });
}

Batch Runs::collect(const std::vector<Trial>& trials, const std::string& stem, const Finished& finished) {
  const std::vector<LaunchOutcome> outcomes = outcomesIn(stem + ".outcomes");
  if ((WIFEXITED(finished.status) && WEXITSTATUS(finished.status) == indexOf(ExitStatus::BadUsage)) ||
      StringRef(finished.output).contains("npusan-op-launch: "))
    throw UsageError("cannot run the kernel:\n" + firstErrorIn(finished.output));
  if (outcomes.empty() || WIFSIGNALED(finished.status) || !isRegularFile(stem + ".json")) {
    lostCases_ |= !interrupted();
    return {};
  }
  Batch batch;
  batch.runs.reserve(outcomes.size());
  std::map<std::string, TrialRun*> byName;
  for (const LaunchOutcome& outcome : outcomes) {
    TrialRun& run =
        batch.runs.emplace_back(trials.at(outcome.index), static_cast<double>(outcome.microseconds) / 1e6,
                                outcome.signal != 0, outcome.reachedNewCode);
    byName[std::to_string(outcome.index)] = &run;
    ++cases_;
    rows_.insert(run.trial.sketch.row);
    keys_.insert(run.trial.key());
    if (!run.stopped) continue;
    run.seconds = kCaseSeconds;
    const std::string command = subject_.commandFor(run.trial.concrete);
    batch.gaps.push_back(outcome.signal == SIGALRM
                             ? fmt::format("the kernel had not ended at the --timeout of {} s in {}",
                                           subject_.secondsFor(run.trial), command)
                             : fmt::format("the kernel was killed by a signal ({}) in {}",
                                           strsignal(outcome.signal), command));
  }
  readReport(stem + ".json", byName, batch.gaps);
  for (const char* suffix : {".json", ".list", ".outcomes"}) fs::remove(stem + suffix);
  return batch;
}

void Runs::readReport(const std::string& file, const std::map<std::string, TrialRun*>& byName, Words& gaps) {
  llvm::Expected<llvm::json::Value> parsed = llvm::json::parse(readFile(file));
  if (!parsed) throw UsageError(fmt::format("cannot read {}: {}", file, llvm::toString(parsed.takeError())));
  const llvm::json::Object& report = *parsed->getAsObject();
  records_ += report.getInteger("records").value_or(0);
  for (const llvm::json::Value& kernel : itemsOf(report.get("kernels"))) kernelNames_.insert(wordsOf(kernel));
  if (!interrupted()) {
    for (const llvm::json::Value& gap : itemsOf(report.get("incomplete"))) gaps.push_back(wordsOf(gap));
    lostCases_ |= report.get("program_status") != nullptr;
  }
  for (const llvm::json::Value& entry : itemsOf(report.get("findings"))) {
    const llvm::json::Object& finding = *entry.getAsObject();
    const Sighting sighting{finding.getString("fingerprint")->str(),
                            finding.getString("kind")->str(),
                            finding.getString("severity") == "error",
                            finding.getString("space") == "GM",
                            isAboutTensor(finding),
                            portOf(finding, subject_.signature)};
    const llvm::ArrayRef<llvm::json::Value> tests = itemsOf(finding.get("tests"));
    const auto run = tests.empty() ? byName.end() : byName.find(wordsOf(tests.front()));
    if (run != byName.end()) {
      run->second->sightings.push_back(sighting);
    } else {
      gaps.push_back("a case that did not come to its end had this finding: " +
                     finding.getString("message")->str());
    }
  }
}

void Runs::report(OperatorResult& result) const {
  OperatorReach reach{.type = subject_.signature.definition.type,
                      .tilings = subject_.tiler.calls(),
                      .cases = cases_,
                      .typeRows = subject_.signature.rows(),
                      .typeRowsRun = static_cast<u32>(rows_.size()),
                      .keysRun = {keys_.begin(), keys_.end()}};
  std::ranges::set_difference(subject_.kernels.declaredKeys(), keys_, std::back_inserter(reach.keysMissed));
  for (const auto& [path, file] : readCoverage(counts_)) {
    reach.lines += file.lines.size();
    MissedLines missed{path};
    for (const auto& [number, line] : file.lines) {
      if (line.count == 0) missed.lines.push_back(number);
    }
    if (!missed.lines.empty()) reach.linesMissed.push_back(missed);
  }
  if (lostCases_)
    result.gaps.push_back(
        fmt::format("a process that ran cases of {} was killed, and they are not in this check", reach.type));
  result.operators.push_back(reach);
  result.records += records_;
  result.launches += cases_;
  llvm::append_range(result.kernels, kernelNames_);
}

}  // namespace npusan::op
