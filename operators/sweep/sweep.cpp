#include "operators/sweep/sweep.h"

#include <llvm/Support/xxhash.h>

#include "operators/base/interruption.h"
#include "operators/base/stopwatch.h"
#include "operators/search/explorer.h"
#include "operators/sweep/calibration.h"
#include "operators/sweep/plan.h"
#include "operators/sweep/queue.h"

namespace npusan::op {
namespace {

// Of the budget. The counts below usually end these first, so that a seed gives the same cases on any
// machine.
constexpr double kGuessingShare = 0.4;
constexpr double kTilingShare = 0.25;
constexpr double kSecondSearchShare = 0.5;  // of the first, which came before calibration
constexpr double kShrinkingShare = 0.3;
constexpr double kLastShare = 0.15;  // in which shrinking goes first
constexpr double kLongestCaseShare = 0.1;
// However small the budget, these get some time.
constexpr double kLeastPhaseSeconds = 2;
constexpr double kLeastShrinkingSeconds = 5;
constexpr u32 kTilingStepsPerSecond = 200;
constexpr u32 kLeastTilingSteps = 3000;
constexpr u32 kMostTilingSteps = 40'000;
constexpr u32 kRefillSteps = 300;
constexpr u32 kMostIdleRefills = 10;
constexpr double kBatchSeconds = 1;
constexpr size_t kExactCasesInBatch = 8;
constexpr size_t kMostGaps = 20;

class Sweep {
 public:
  Sweep(Subject& subject, double seconds, Progress& progress)
      : subject_(subject),
        request_(subject.request),
        jobs_(subject.workshop.jobs),
        budget_(seconds),
        progress_(progress),
        random_(request_.seed),
        runs_(subject),
        evidence_(subject),
        explorer_(subject.families, subject.tiler, subject.workshop.target.soc.vectorCores, random_,
                  std::bind_front(&Sweep::propose, this)) {}

  void run(OperatorResult& result, std::vector<std::pair<u64, Launch>>& launches) {
    Plan plan =
        planCases(subject_, evidence_, random_, [this] { return tick(), isWithin(kGuessingShare, clock_); });
    if (subject_.statements.empty()) return;  // the case files are for other operators
    noteGaps(plan.gaps);
    std::erase_if(plan.exactCases, [this](const Trial& trial) { return leaveToAnotherShard(trial); });
    const std::vector<Trial> plainCases = calibrationCases(subject_);
    explorer_.tilePlainCases();
    explore(1);
    build(plan.exactCases, plainCases);
    runExact(plan.exactCases, plan.remarks);
    noteGaps(calibrate(plainCases, subject_, runs_, evidence_,
                       std::max(kLeastPhaseSeconds, kLongestCaseShare * budget_)));
    if (explorer_.forgetWrongGuesses()) explore(kSecondSearchShare);
    runQueue();

    evidence_.report(result, launches);
    runs_.report(result);
    // A dump has the stated cases, whatever they show, unless they do not end.
    for (const Trial& trial : plan.exactCases) {
      if (!interrupted() && ended_.contains(subject_.shapesOf(trial.concrete)))
        launches.emplace_back(trial.concrete.elements(), subject_.launchOf(trial));
    }
    if (runs_.cases() == 0 && gaps_.empty() && !sharesCases_ && !interrupted())
      gaps_.push_back(fmt::format("no case of {} has come to a launch", subject_.signature.definition.type));
    llvm::append_range(result.gaps, gaps_);
    llvm::append_range(result.remarks, plan.remarks);
  }

 private:
  bool isWithin(double share, const Stopwatch& phase) const {
    return !interrupted() && phase.seconds() < std::max(kLeastPhaseSeconds, share * budget_);
  }

  void tick() {
    progress_.tick([this] {
      return fmt::format("{}: {:.0f} of {:.0f} s, tiled {}, ran {}, {} so far",
                         subject_.signature.definition.type, clock_.seconds(), budget_,
                         counted(subject_.tiler.calls(), "case"), runs_.cases(),
                         counted(evidence_.size(), "finding"));
    });
  }

  void noteGaps(const Words& gaps) {
    for (const std::string& gap : gaps) {
      if (gaps_.size() < kMostGaps && !llvm::is_contained(gaps_, gap)) gaps_.push_back(gap);
    }
  }

  // True if it is another's.
  bool leaveToAnotherShard(const Trial& trial) {
    if (request_.shards == 1 ||
        llvm::xxh3_64bits(subject_.shapesOf(trial.concrete)) % request_.shards == request_.shard - 1)
      return false;
    sharesCases_ |= !trial.idle;
    return true;
  }

  bool isLaunchable(const Trial& trial) const {
    return trial.accepted() && !trial.idle && subject_.kernelOf(trial) != nullptr &&
           !cannotLaunch(trial, subject_);
  }

  // True if it is no case for a launch, and has been dealt with.
  bool settle(const Trial& trial) {
    if (trial.failed() || (!trial.idle && cannotLaunch(trial, subject_))) evidence_.addHostFault(trial);
    return !isLaunchable(trial);
  }

  void propose(Trial trial) {
    if (trial.failed() || built_) {
      if (!subject_.families[trial.family].allows(trial.sketch) || settle(trial)) return;
    }
    // Shards search alike only until their launches steer them. So none can count on another for a new key,
    // or later for a new branch.
    const bool indispensable = request_.sweep && trial.novelty <= (built_ ? Novelty::Path : Novelty::Key);
    if (indispensable || !leaveToAnotherShard(trial)) queue_.add(std::move(trial));
  }

  void explore(double share) {
    const Stopwatch phase;
    const u32 steps = request_.sweep ? std::clamp<double>(kTilingStepsPerSecond * budget_, kLeastTilingSteps,
                                                          kMostTilingSteps)
                                     : 0;
    for (u32 step = 0; step < share * steps && isWithin(share * kTilingShare, phase); ++step, tick())
      explorer_.step(false);
  }

  void build(const std::vector<Trial>& exactCases, const std::vector<Trial>& plainCases) {
    const Stopwatch pause;
    const auto choicesOf = [this](const std::vector<Trial>& trials) {
      std::vector<KernelChoice> choices;
      for (const Trial& trial : trials) {
        if (trial.accepted() && !trial.idle) choices.push_back(subject_.choiceOf(trial));
      }
      return choices;
    };
    std::vector<KernelChoice> needed = choicesOf(exactCases);
    llvm::append_range(needed, choicesOf(plainCases));
    try {
      noteGaps(subject_.kernels.build(needed, queue_.choices(subject_), request_.mostBuilds));
    } catch (const Interrupted&) {
      return;  // the faults of the host code are still to be reported
    }
    built_ = true;
    clock_.leaveOut(pause);
  }

  // Under a sweep, those of the vendor's files share its budget, and leave it half.
  void runExact(std::vector<Trial> cases, Words& remarks) {
    const auto mayBeLeftOut = [this](const Trial& trial) {
      return request_.sweep && subject_.families[trial.family].statement->foreign;
    };
    std::erase_if(cases, [this](const Trial& trial) { return settle(trial); });
    std::ranges::sort(cases, {}, [&](const Trial& trial) {
      return std::pair(mayBeLeftOut(trial), trial.concrete.elements());
    });
    const size_t step = std::clamp<size_t>(cases.size() / jobs_.most(), 1, kExactCasesInBatch);
    for (size_t first = 0; first < cases.size(); first += step) {
      if (first > 0 && mayBeLeftOut(cases[first]) && clock_.seconds() > budget_ / 2) {
        remarks.push_back(
            fmt::format("the budget did not suffice for the largest {} of {}; all are run without --sweep",
                        cases.size() - first, counted(cases.size(), "exact case")));
        break;
      }
      start(llvm::ArrayRef(cases).slice(first).take_front(step), 0);
    }
    jobs_.awaitAll();
  }

  void start(std::vector<Trial> trials, double seconds, double* spent = nullptr) {
    runs_.start(std::move(trials), seconds, [this, spent, since = Stopwatch()](const Batch& batch) {
      if (spent != nullptr) *spent += since.seconds() / jobs_.most();
      noteGaps(batch.gaps);
      for (const TrialRun& run : batch.runs) {
        if (!request_.sweep && !run.stopped) ended_.insert(subject_.shapesOf(run.trial.concrete));
        evidence_.add(run);
        queue_.noteRun(run);
        if (run.reachedNewLines && subject_.families[run.trial.family].allows(run.trial.sketch))
          explorer_.favour(run.trial);
      }
      tick();
    });
  }

  // Empty if the search has nothing more to offer.
  std::vector<Trial> nextCases(double secondsLeft) {
    const double longest = request_.sweep
                               ? std::min(secondsLeft, std::max(kBatchSeconds, kLongestCaseShare * budget_))
                               : kCaseSeconds;
    for (u32 refills = 0;; ++refills) {
      std::vector<Trial> cases = queue_.take(kBatchSeconds, longest);
      if (!request_.sweep || refills == kMostIdleRefills) return cases;
      // Small cases are soon used up.
      for (u32 step = 0; step < kRefillSteps && (cases.empty() || step < cases.size() * 2); ++step)
        explorer_.step(true);
      if (!cases.empty()) return cases;
    }
  }

  // False if there is nothing to shrink.
  bool startShrinking() {
    std::vector<Trial> smaller = request_.sweep && !interrupted()
                                     ? evidence_.nextSmallerCases(2 * kBatchSeconds)
                                     : std::vector<Trial>();
    if (smaller.empty()) return false;
    start(std::move(smaller), 0, &shrinkingSeconds_);
    return true;
  }

  void runQueue() {
    queue_.dropIf([this](const Trial& trial) {
      return !subject_.families[trial.family].allows(trial.sketch) || settle(trial);
    });
    // Slow guessing or calibration does not take all the time from the launches.
    const double seconds = std::max({budget_ - clock_.seconds(), budget_ / 2, kLeastPhaseSeconds});
    const Stopwatch phase;
    for (double left = 0; !interrupted() && ((left = seconds - phase.seconds()) > 0 || !request_.sweep);) {
      if (jobs_.full()) {
        jobs_.awaitOne();
        continue;
      }
      // One finding with many smaller cases must not keep the search from the others.
      const bool mayShrink =
          shrinkingSeconds_ < kShrinkingShare * phase.seconds() || left < kLastShare * seconds;
      if (mayShrink && startShrinking()) continue;
      if (std::vector<Trial> cases = nextCases(left); !cases.empty()) {
        start(std::move(cases), request_.sweep ? left : 0);
      } else if (!startShrinking()) {
        if (jobs_.idle()) break;
        jobs_.awaitOne();
      }
    }
    do {
      jobs_.awaitAll();
    } while (shrinkingSeconds_ < kLeastShrinkingSeconds / jobs_.most() && startShrinking());
  }

  Subject& subject_;
  const OperatorRequest& request_;
  Jobs& jobs_;
  double budget_;
  Progress& progress_;
  Stopwatch clock_;
  Random random_;
  Runs runs_;
  Evidence evidence_;
  Queue queue_;
  Explorer explorer_;
  double shrinkingSeconds_ = 0;  // by the clock, shared among the processes
  bool built_ = false;
  bool sharesCases_ = false;     // another shard has one to launch
  std::set<std::string> ended_;  // the cases that have run to their ends, if this is no sweep
  Words gaps_;
};

}  // namespace

void sweepOperator(Subject& subject, double seconds, Progress& progress, OperatorResult& result,
                   std::vector<std::pair<u64, Launch>>& launches) {
  Sweep(subject, seconds, progress).run(result, launches);
}

}  // namespace npusan::op
