#include "host_analyzer/commands/check.h"

#include <filesystem>

#include "host_analyzer/checkers/sync_census.h"
#include "host_analyzer/commands/requested_reports.h"
#include "host_analyzer/commands/run_settings.h"
#include "host_analyzer/debug/debug_session.h"
#include "host_analyzer/output/contents.h"
#include "host_analyzer/patch/patch.h"
#include "host_analyzer/replay/joined_dumps.h"
#include "host_analyzer/replay/run_replay.h"
#include "host_analyzer/report/common_cures.h"
#include "host_analyzer/report/known/known_findings.h"
#include "host_analyzer/report/race_steps.h"
#include "host_analyzer/run/child_run.h"
#include "host_analyzer/run/dump_copy.h"
#include "host_analyzer/run/outer_run.h"
#include "host_analyzer/run/processes.h"
#include "host_analyzer/run/progress.h"
#include "host_analyzer/run/reruns.h"
#include "host_analyzer/trace/dump_search.h"
#include "recorder/dump/counter_file.h"

namespace npusan {
namespace {

volatile std::sig_atomic_t interrupted = 0;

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

Outputs& withInputs(Outputs& outputs, const CheckOptions& options) {
  for (const std::string& file : options.suppressions) outputs.protect(file, "the suppressions");
  for (const std::string& file : options.baselines) outputs.protect(file, "the baseline");
  return outputs;
}

// Whoever asks for the first three wants them, whichever tools are chosen. The next two cut every check
// short.
bool isReported(Kind kind, const AnalysisOptions& analysis) {
  return kind == Kind::RedundantSync || kind == Kind::Leak || kind == Kind::UnusedMemory ||
         kind == Kind::Trap || kind == Kind::TilingFault || analysis.has(infoOf(kind).tool);
}

// The program may have removed the folder, which must not cost its findings.
void takeCounts(const std::string& folder, Verdict& verdict) {
  try {
    verdict.coverage = readCoverage(folder);
  } catch (const std::runtime_error& error) {
    verdict.noteGap(fmt::format("the counts for --coverage are lost: {}", error.what()));
  }
}

class Check {
 public:
  Check(const CheckOptions& options, Outputs& outputs, std::FILE* console)
      : options_(&options),
        reports_(options, withInputs(outputs, options), console),
        progress_(options.progressSeconds) {
    verdict_.selection = options.selection;
  }

  // Before any time is spent.
  void readKnownFindings() {
    for (const std::string& file : options_->suppressions) suppressions_.add(file, readFile(file));
    for (const std::string& file : options_->baselines) baseline_.add(file, readFile(file));
  }

  Verdict& verdict() { return verdict_; }
  bool readsRecordsAgain() const {
    return options_->redundantSync || reports_.drawsRaces() || reports_.curesRaces();
  }

  void replayRun(const RunPlan& plan, const Supervision& supervision, const std::function<void()>& started,
                 const std::function<void(const Chunk&)>& observe) {
    replayWhileAble(verdict_, [&] {
      RunReplay run(verdict_, options_->analysis);
      const auto consume = [&](const Chunk& chunk) {
        observe(chunk);
        progress_.tick(verdict_);
        run.consume(chunk);
      };
      const auto answer = [&](std::string_view test) {
        run.withdrawExplained();
        return answerOn(test);
      };
      const RunOutcome outcome = runAndCollect(plan, supervision, consume, started, answer);
      for (const std::string& daemon : outcome.daemons) {
        verdict_.noteRemark(fmt::format(
            "the program left {} running; a kernel that it starts from now on is not in this check", daemon));
      }
      run.finish(outcome.damage);
    });
  }
  void replayDumps(const std::vector<std::string>& dumps) {
    replayDumps(dumps, verdict_, options_->analysis);
  }

  ExitStatus conclude(const std::vector<std::string>& dumps, Reruns* reruns = nullptr) {
    if (options_->redundantSync) noteRedundantSync(dumps);
    noteUnmatchedFilters();
    discardUnreported(verdict_);
    mergeAcrossCheckouts(verdict_, options_->report.sources);
    setAsideKnown(verdict_, suppressions_, baseline_, options_->report.sources);
    foldByCure(verdict_);
    if (reports_.curesRaces()) {
      replayWhileAble(verdict_, [&] {
        planPatch(verdict_,
                  {dumps,
                   verdict_.records,
                   {.strictInit = options_->analysis.strictInit},
                   [this] { return goOn(); }},
                  options_->report.sources, reports_.hasPatch());
      });
    }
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

  void discardUnreported(Verdict& verdict) const {
    verdict.discardIf(
        [this](const Finding& finding) { return !isReported(finding.kind, options_->analysis); });
  }

  // A line that says "failed" or "passed", and then the findings as text.
  std::string answerOn(std::string_view test) {
    Verdict own(stacks_);
    own.findings = verdict_.takeFindingsOf(test);
    discardUnreported(own);
    if (!own.findings.empty()) {
      Suppressions suppressions = suppressions_;  // which notes the entries that it has used
      setAsideKnown(own, suppressions, baseline_, options_->report.sources);
      foldByCure(own);
    }
    ReportOptions plain = options_->report;
    plain.colour = false;
    std::string answer = own.status(plain.failOn) == ExitStatus::Errors ? "failed\n" : "passed\n";
    for (const Finding* finding : printedFindings(own, plain))
      answer += findingText(*finding, verdict_, plain) + "\n";
    return answer;
  }

  // A slip in one filter would hide the findings that it was meant to choose.
  void noteUnmatchedFilters() {
    if (verdict_.launches == 0) return;
    const std::vector<std::string> unmatched = verdict_.selection.unmatched();
    for (const std::string& filter : unmatched) verdict_.noteGap("no launch matches " + filter);
    if (unmatched.empty() && verdict_.kernels.empty())
      verdict_.noteGap("no launch matches --kernel-name, --launch and --block-id together");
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
    if (!whole.complete() || std::ranges::any_of(whole.findings, &Finding::endsLaunch)) return;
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
  const FoundDumps dumps = findDumps(paths);
  Outputs outputs;
  for (const std::string& dump : dumps.files) outputs.protect(dump, "the dump");
  Check check(options, outputs, stdout);
  outputs.open();
  check.readKnownFindings();
  if (dumps.searched || paths.size() > 1) check.verdict().dumps = dumps.files.size();
  catchInterrupt();
  check.replayDumps(dumps.files);
  for (const std::string& gap : dumps.gaps) check.verdict().noteGap(gap);
  return check.conclude(dumps.files);
}

ExitStatus runCommand(const RunOptions& run, const CheckOptions& options, const RunHooks& hooks) {
  if (run.debug && run.onFull != "wait")
    throw UsageError("the debugger needs every record, and so --on-full wait");
  const auto debugger = run.debug ? std::make_unique<DebugSession>(run.stopAt) : nullptr;
  Outputs outputs(run.command, run.sharedNames);
  Check check(options, outputs, stderr);
  OutputFile* dump = run.dump.empty() ? nullptr : &outputs.add(run.dump, kDumpKind);
  outputs.open();
  check.readKnownFindings();
  check.verdict().keepsTestsApart = run.trials;
  OuterRun outer(run.command.front(), run.trials);
  const Supervision supervision([&outputs] { outputs.abandon(); });
  const std::vector<std::string> command = hooks.prepare ? hooks.prepare(supervision.folder()) : run.command;
  DumpCopy copy(dump, check.readsRecordsAgain());
  const std::string counts = options.coverage.empty() ? "" : supervision.folder() + "/" + kCountsFolder;
  if (!counts.empty()) std::filesystem::create_directory(counts);
  const RunPlan plan{command, run.programName.empty() ? command.front() : run.programName,
                     settingsOf(run, options.analysis, counts, outer.exists()), run.timeoutSeconds,
                     run.idleSeconds};
  const auto reruns = run.confirm ? std::make_unique<Reruns>(plan, supervision) : nullptr;
  const ScheduleName schedule = ScheduleName::parse(run.schedule).value_or(ScheduleName{});
  bool missesLine = schedule.kind == ScheduleName::Kind::LateLine;
  check.replayRun(
      plan, supervision, [&copy] { copy.noteStart(); },
      [&](const Chunk& chunk) {
        copy.write(chunk);
        outer.forward(chunk);
        if (reruns) reruns->noteFirstRun(chunk);
        if (debugger) debugger->noteFirstRun(chunk);
        missesLine = missesLine && !holdsLine(chunk, schedule);
      });
  copy.finish();
  if (!counts.empty()) takeCounts(counts, check.verdict());
  if (hooks.amend) hooks.amend(check.verdict());
  if (outer.exists()) check.verdict().leavePeersToOuterRun();
  if (outer.exists() && !run.programName.empty()) check.verdict().leaveIdlenessToOuterRun();
  if (missesLine) {
    check.verdict().noteWarning(
        fmt::format("no instrumented code is at {}:{}, so nothing was late", schedule.file, schedule.number));
  }
  const ExitStatus status = check.conclude({copy.pathToRead()}, reruns.get());
  std::vector<std::string> gaps = check.verdict().gaps;
  if (const std::string own = checksBeyondOuterRun(options.analysis);
      status == ExitStatus::Errors && !own.empty())
    gaps.push_back("it found errors with" + own + ", which the outer run lacks");
  outer.finish(gaps);
  copy.throwIfFailed();
  if (debugger) debugger->debug(check.verdict(), plan, supervision);
  return status;
}

void tellOuterRun(const std::string& program, const std::string& failure) {
  OuterRun(program).finish({failure});
}

}  // namespace npusan
