// `npusan run` and `npusan check`: the same analysis, on live records or on dumps.
#include <fcntl.h>
#include <fmt/format.h>

#include "host_analyzer/cli/child_run.h"
#include "host_analyzer/cli/progress.h"
#include "host_analyzer/cli/reports.h"
#include "host_analyzer/cli/surroundings.h"
#include "host_analyzer/replay/run_replay.h"
#include "host_analyzer/replay/sync_census.h"
#include "host_analyzer/report/triage.h"

namespace npusan {
namespace {

class Check {
 public:
  // Reads and opens every file that the options name, before any time is spent.
  Check(const CheckOptions& options, const std::vector<std::string>& dumps, std::FILE* console)
      : options_(&options), reports_(options, dumps, console), progress_(options.progressSeconds) {
    for (const std::string& file : options.suppressions) suppressions_.add(file, readFile(file));
    for (const std::string& file : options.baselines) baseline_.add(file, readFile(file));
    verdict_.selection = options.selection;
  }

  bool readsRecordsAgain() const { return options_->redundantSync || reports_.drawsRaces(); }

  // `source` passes the chunks of one run to its argument, and returns their damage.
  template <class Source>
  void replay(Source source) {
    replay(source, verdict_, options_->analysis);
  }
  void replayDumps(const std::vector<std::string>& dumps) {
    replayDumps(dumps, verdict_, options_->analysis);
  }

  ExitStatus conclude(const std::vector<std::string>& dumps) {
    if (options_->redundantSync) noteRedundantSync(dumps);
    if (verdict_.launches > 0 && verdict_.kernels.empty())
      verdict_.noteGap("no launch matches --kernel-name, --launch and --block-id");
    verdict_.discardIf([this](const Finding& finding) {
      return finding.kind != Kind::RedundantSync && !options_->analysis.has(infoOf(finding.kind).tool);
    });
    mergeAcrossCheckouts(verdict_, options_->report.sources);
    setAsideKnown(verdict_, suppressions_, baseline_, options_->report.sources);
    if (reports_.drawsRaces()) addSurroundings(dumps, verdict_);
    progress_.erase();
    reports_.write(verdict_);
    return verdict_.status(options_->report.failOn);
  }

 private:
  template <class Source>
  void replay(Source source, Verdict& verdict, const AnalysisOptions& analysis) {
    verdict.beginRun();
    RunReplay run(verdict, analysis);
    run.finish(source([&](const Chunk& chunk) {
      run.consume(chunk);
      progress_.tick(verdict_);
    }));
  }

  void replayDumps(const std::vector<std::string>& dumps, Verdict& verdict, const AnalysisOptions& analysis) {
    for (const std::string& dump : dumps)
      replay([&dump](const auto& consume) { return readDump(dump, consume); }, verdict, analysis);
  }

  // Costs one replay for each barrier and flag pair in the source.
  void noteRedundantSync(const std::vector<std::string>& dumps) {
    SyncCensus census(stacks_);
    const AnalysisOptions analysis{.census = &census};
    Verdict whole(stacks_);
    replayDumps(dumps, whole, analysis);
    // What was not checked might need any of them.
    if (!whole.complete() || std::ranges::count(whole.findings, Kind::Deadlock, &Finding::kind) > 0) return;
    for (const SyncCensus::Candidate& candidate : census.candidates()) {
      census.leaveOut(candidate.places);
      Verdict without(stacks_);
      replayDumps(dumps, without, analysis);
      if (!std::ranges::all_of(without.keys(),
                               [&whole](const auto& entry) { return whole.has(entry.first); }))
        continue;
      const std::vector<FindingSite>& sites = candidate.note.sites;
      verdict_.add({Kind::RedundantSync, sites.front().stack, sites.back().stack},
                   [&] { return candidate.note; });
    }
  }

  const CheckOptions* options_;
  Reports reports_;
  Progress progress_;
  Suppressions suppressions_;
  Baseline baseline_;
  Stacks stacks_;
  Verdict verdict_{stacks_};
};

}  // namespace

ExitStatus checkCommand(const std::vector<std::string>& paths, const CheckOptions& options) {
  const std::vector<std::string> dumps = findDumps(paths);
  Check check(options, dumps, stdout);
  check.replayDumps(dumps);
  return check.conclude(dumps);
}

ExitStatus runCommand(const RunOptions& run, const CheckOptions& options) {
  Check check(options, {run.dump}, stderr);
  std::list<OutputFile> copies;
  if (!run.dump.empty()) copies.emplace_back(run.dump);
  std::string kept = run.dump;
  Stream scratch;
  if (check.readsRecordsAgain() && (copies.empty() || !copies.front().isRegular())) {
    scratch.reset(std::tmpfile());
    if (!scratch) failWithErrno("cannot make a temporary file for the records");
    fcntl(fileno(scratch.get()), F_SETFD, FD_CLOEXEC);
    copies.emplace_back(kept = fmt::format("/proc/self/fd/{}", fileno(scratch.get())));
  }

  const std::map<std::string, std::string> settings = {
      {environment::kSoc, run.soc},
      {environment::kRingSize, std::to_string(run.ringBytes)},
      {environment::kOnFull, run.onFull}};
  for (OutputFile& copy : copies) copy.write(dumpHeader());
  check.replay([&](const auto& consume) {
    return runAndCollect(run.command, settings, [&](const Chunk& chunk) {
      for (OutputFile& copy : copies) copy.write(chunk.bytes);
      consume(chunk);
    });
  });
  for (OutputFile& copy : copies) copy.commit();
  return check.conclude({kept});
}

}  // namespace npusan
