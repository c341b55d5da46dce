#include "host_analyzer/commands/check.h"

#include "host_analyzer/checkers/sync_census.h"
#include "host_analyzer/commands/requested_reports.h"
#include "host_analyzer/replay/joined_dumps.h"
#include "host_analyzer/replay/run_replay.h"
#include "host_analyzer/report/known/known_findings.h"
#include "host_analyzer/report/race_steps.h"
#include "host_analyzer/run/child_run.h"
#include "host_analyzer/run/dump_copy.h"
#include "host_analyzer/run/processes.h"
#include "host_analyzer/run/progress.h"
#include "host_analyzer/run/reruns.h"
#include "host_analyzer/trace/dump_reader.h"
#include "recorder/dump/checksum_scope.h"

namespace npusan {
namespace {

volatile std::sig_atomic_t interrupted = 0;
struct Interruption {};

// The first Ctrl-C ends the check after the chunk at hand, and a second one at once.
void catchInterrupt() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { interrupted = 1; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  if (!isIgnored(SIGINT)) sigaction(SIGINT, &action, nullptr);
}

bool holdsLine(const Chunk& chunk, const ScheduleName& schedule) {
  if (chunk.tag != ModuleSites::kTag) return false;
  SiteTable table;
  FieldReader(std::get<ModuleSites>(*decodeMessage(chunk)).table).read(table);
  return std::ranges::count(schedule.sitesOnLine(table), true) > 0;
}

class Check {
 public:
  // Reads and opens every file that the options name, before any time is spent.
  Check(const CheckOptions& options, const std::vector<std::string>& dumps, std::FILE* console)
      : options_(&options), reports_(options, dumps, console), progress_(options.progressSeconds) {
    for (const std::string& file : options.suppressions) suppressions_.add(file, readFile(file));
    for (const std::string& file : options.baselines) baseline_.add(file, readFile(file));
    verdict_.selection = options.selection;
  }

  void warn(std::string warning) { verdict_.warnings.push_back(std::move(warning)); }
  bool readsRecordsAgain() const { return options_->redundantSync || reports_.drawsRaces(); }

  void replayRun(const RunPlan& plan, const Supervision& supervision,
                 const std::function<void(const Chunk&)>& observe) {
    replayWhileAble(verdict_, [&] {
      RunReplay run(verdict_, options_->analysis);
      try {
        run.finish(runAndCollect(plan, supervision, verdict_, [&](const Chunk& chunk) {
          observe(chunk);
          if (!goOn()) throw Interruption();
          run.consume(chunk);
        }));
      } catch (const Interruption&) {
        run.finish(kInterrupted);
      }
    });
  }
  void replayDumps(const std::vector<std::string>& dumps) {
    replayDumps(dumps, verdict_, options_->analysis);
  }

  ExitStatus conclude(const std::vector<std::string>& dumps, Reruns* reruns = nullptr) {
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
    if (reruns != nullptr) reruns->confirm(verdict_);
    reports_.write(verdict_);
    return verdict_.status(options_->report.failOn);
  }

 private:
  template <class Replay>
  static void replayWhileAble(Verdict& verdict, Replay replay) {
    try {
      replay();
    } catch (const std::bad_alloc&) {
      verdict.noteGap("npusan ran out of memory; only what came before was checked");
    }
  }

  bool goOn() {
    progress_.tick(verdict_);
    return interrupted == 0;
  }

  void replayDumps(const std::vector<std::string>& dumps, Verdict& verdict, const AnalysisOptions& analysis) {
    replayWhileAble(verdict,
                    [&] { npusan::replayDumps(dumps, verdict, analysis, [this] { return goOn(); }); });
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
      if (!without.complete() || !std::ranges::all_of(without.keys(), [&whole](const auto& entry) {
            return whole.has(entry.first);
          }))
        continue;
      const std::vector<FindingSite>& sites = candidate.note.sites;
      verdict_.add({Kind::RedundantSync, sites.front().stack, sites.back().stack},
                   [&] { return candidate.note; });
    }
  }

  const CheckOptions* options_;
  RequestedReports reports_;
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
  catchInterrupt();
  check.replayDumps(dumps);
  return check.conclude(dumps);
}

ExitStatus runCommand(const RunOptions& run, const CheckOptions& options) {
  const Supervision supervision;
  Check check(options, {run.dump}, stderr);
  DumpCopy copy(run.dump, check.readsRecordsAgain());
  std::map<std::string, std::string> settings = {
      {environment::kSoc, run.soc},
      {environment::kRingSize, std::to_string(run.ringBytes)},
      {environment::kOnFull, run.onFull},
      {environment::kLevel, run.level},
      {environment::kRecordFromStart, run.recordFromStart ? "yes" : "no"},
      {environment::kDevices, std::to_string(run.devices)},
      {environment::kIdleLimit, std::to_string(run.idleSeconds)}};
  if (!run.schedule.empty()) settings[environment::kSchedule] = run.schedule;
  if (run.checksums) settings[environment::kChecksums] = environment::kChecksumsOfOperations;
  const RunPlan plan{run.command, settings, run.timeoutSeconds};
  const auto reruns = run.confirm ? std::make_unique<Reruns>(plan, supervision) : nullptr;
  const ScheduleName schedule = ScheduleName::parse(run.schedule).value_or(ScheduleName{});
  bool missesLine = schedule.kind == ScheduleName::Kind::LateLine;
  check.replayRun(plan, supervision, [&](const Chunk& chunk) {
    copy.write(chunk);
    if (reruns) reruns->noteFirstRun(chunk);
    missesLine = missesLine && !holdsLine(chunk, schedule);
  });
  if (missesLine)
    check.warn(
        fmt::format("no instrumented code is at {}:{}, so nothing was late", schedule.file, schedule.number));
  const ExitStatus status = check.conclude({copy.pathToRead()}, reruns.get());
  copy.throwIfFailed();
  return status;
}

}  // namespace npusan
