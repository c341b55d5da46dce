#include "host_analyzer/run/child_run.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "host_analyzer/run/child.h"
#include "host_analyzer/run/leftovers.h"
#include "host_analyzer/run/processes.h"
#include "recorder/dump/messages.h"

namespace npusan {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 50ms;
// For a program that is told to end, to send the records that it holds.
constexpr double kGraceSeconds = 3;
// For a job that outlives the program, to end or to load the runtime.
constexpr double kJobSeconds = 10;
// Between looks at what is left, and so the wait for a daemon. A short wait for jobs still has a few looks.
constexpr double kLingerSeconds = 2;
constexpr double kLeastLooks = 4;
constexpr double kStallSeconds = 5;
constexpr double kIdleCpuSeconds = kStallSeconds / 50;

class Stopwatch {
 public:
  double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

// Once the runtime has given up a wait, the rank that it waited for may sleep for ever.
class StallWatch {
 public:
  void note(const Chunk& chunk) {
    armed_ |= chunk.tag == Stuck::kTag;
    silence_.reset();
  }

  bool stalled() {
    if (!armed_ || (silence_ && silence_->seconds() < kStallSeconds)) return false;
    const std::vector<ProcessStatus> processes = descendants();
    double cpuSeconds = 0;
    for (const ProcessStatus& process : processes) cpuSeconds += process.cpuSeconds;
    // The sum falls when a process ends.
    const bool idle = std::abs(cpuSeconds - std::exchange(cpuSeconds_, cpuSeconds)) < kIdleCpuSeconds;
    return std::exchange(silence_, Stopwatch()) && idle &&
           std::ranges::all_of(processes, &ProcessStatus::sleeping);
  }

 private:
  bool armed_ = false;
  std::optional<Stopwatch> silence_;
  double cpuSeconds_ = 0;  // when the silence began
};

class ChildRun {
 public:
  ChildRun(const RunPlan& plan, const std::string& socketPath,
           const std::function<void(const Chunk&)>& consume, const TestAnswerer& answer)
      : timeoutSeconds_(plan.timeoutSeconds),
        jobSeconds_(plan.idleSeconds > 0 ? plan.idleSeconds : kJobSeconds),
        lingerSeconds_(std::min(kLingerSeconds, jobSeconds_ / kLeastLooks)),
        collector_(
            socketPath, withAddress(plan.environment, socketPath),
            [this, &consume](const Chunk& chunk) {
              stall_.note(chunk);
              consume(chunk);
            },
            answer),
        child_(plan.command, plan.name, withAddress(plan.environment, socketPath)) {}

  RunEnd run(RunOutcome& outcome) {
    for (;;) {
      // Decided before the look, so that a process that has come and gone is not missed.
      const bool gone = allGone();
      const bool received = collector_.receive(child_.fd(), gone ? 0ms : kTick);
      if (received || !child_.ended()) {
        quiet_ = {};
        patienceSeconds_ = lingerSeconds_;
      }
      takeSignals();
      if ((gone && !received) || !keepTime()) break;
    }
    outcome.stopped = ending_.has_value();
    // A signal can tear the chunk that is being written.
    if (collector_.damage() && !ending_)
      collector_.noteGap("the program's records are damaged: " + *collector_.damage());
    if (!ending_) outcome.daemons = leaveTheRest();
    collector_.noteUnfinishedTests();
    // A program that catches the signal and exits in good order has still not done all its work.
    return {child_.exitCode(), ending_ ? ending_->signal : child_.fatalSignal(), collector_.chunks()};
  }

 private:
  struct Ending {
    int signal;
    Stopwatch since;
    bool killed = false;
  };

  static std::map<std::string, std::string> withAddress(std::map<std::string, std::string> settings,
                                                        const std::string& socketPath) {
    settings[environment::kSocket] = socketPath;
    settings[environment::kAnalyzer] = std::to_string(getpid());
    return settings;
  }

  bool allGone() {
    if (!child_.ended() || collector_.connected()) return false;
    const std::vector<ProcessStatus> left = descendants();
    if (left.empty() || ending_) return left.empty();
    if (quiet_.seconds() < patienceSeconds_ ||
        std::ranges::any_of(left, hasLoadedRuntime, &ProcessStatus::id))
      return false;
    jobs_ = unfinishedJobs(left);
    if (jobs_.empty() || patienceSeconds_ >= jobSeconds_) return true;
    jobs_.clear();
    patienceSeconds_ += lingerSeconds_;
    return false;
  }

  void takeSignals() {
    const Child::Signals signals = child_.takeSignals();
    for (const pid_t process : signals.alarmed)
      collector_.noteGap(fmt::format("process {} could not reach npusan, and is not in this check", process));
    if (signals.interrupt == 0) return;
    noteEnding(signals.interrupt, RunStop::interrupted,
               fmt::format("npusan was interrupted ({})", strsignal(signals.interrupt)));
    if (!signals.fromTerminal) child_.signalAll(signals.interrupt);
  }

  void endIfDue() {
    if (timeoutSeconds_ > 0 && started_.seconds() >= timeoutSeconds_) {
      noteEnding(SIGTERM, RunStop::interrupted,
                 fmt::format("the --timeout of {} s ran out", timeoutSeconds_));
    } else if (stall_.stalled()) {
      noteEnding(SIGTERM, RunStop::stalled,
                 fmt::format("a wait for a rank or notify was given up, and then nothing happened for {} s",
                             kStallSeconds));
    }
    if (ending_) child_.signalAll(SIGTERM);
  }

  void noteEnding(int signal, RunStop stop, const std::string& cause) {
    if (ending_) return;
    ending_ = Ending{signal};
    collector_.noteGap(cause + ", so the program was ended", stop);
  }

  // False when it is time to give up on a process that cannot be killed.
  bool keepTime() {
    if (!ending_) endIfDue();
    if (!ending_ || ending_->since.seconds() < kGraceSeconds) return true;
    if (ending_->killed) return false;
    child_.killAll();
    ending_ = Ending{ending_->signal, {}, true};
    return true;
  }

  // They are the user's. Returns the daemons among them, such as a compiler's cache server.
  std::vector<std::string> leaveTheRest() {
    child_.release();
    const std::vector<ProcessStatus> left = descendants();
    std::vector<std::string> daemons;
    for (const ProcessStatus& process : left) {
      if (std::ranges::count(jobs_, process.id, &ProcessStatus::id) == 0) {
        daemons.push_back(process.name);
        continue;
      }
      collector_.noteGap(
          fmt::format("{} was still running {} s after the program, and may yet launch a kernel; "
                      "wait for it, end it, or start it outside the run",
                      process.name, jobSeconds_));
    }
    return daemons;
  }

  double timeoutSeconds_;
  double jobSeconds_;
  double lingerSeconds_;
  StallWatch stall_;
  Collector collector_;
  Child child_;
  Stopwatch started_;
  Stopwatch quiet_;  // since the program ended, or the last records came
  double patienceSeconds_ = lingerSeconds_;
  std::vector<ProcessStatus> jobs_;  // that were given up on
  std::optional<Ending> ending_;
};

}  // namespace

RunOutcome runAndCollect(const RunPlan& plan, const Supervision& supervision,
                         const std::function<void(const Chunk&)>& consume,
                         const std::function<void()>& started, const TestAnswerer& answer) {
  RunOutcome outcome;
  try {
    ChildRun run(plan, supervision.socketPath(), consume, answer);
    started();
    std::string bytes;
    appendChunk(bytes, 0, run.run(outcome));
    consume({RunEnd::kTag, 0, bytes});
  } catch (const MalformedData& error) {
    outcome.stopped = true;
    outcome.damage = fmt::format("the program's records cannot be checked any further ({}), so it was ended",
                                 error.what());
  }
  return outcome;
}

}  // namespace npusan
