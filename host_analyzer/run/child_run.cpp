#include "host_analyzer/run/child_run.h"

#include <fmt/format.h>

#include <cstring>

#include "host_analyzer/run/child.h"
#include "host_analyzer/run/collector.h"
#include "host_analyzer/run/processes.h"
#include "recorder/dump/messages.h"

namespace npusan {
namespace {

using namespace std::chrono_literals;

constexpr auto kTick = 50ms;
// For a program that is told to end, to send the records that it holds.
constexpr double kGraceSeconds = 3;
// For a process that outlives the program, to end or to load the runtime.
constexpr double kLingerSeconds = 2;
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
  ChildRun(const RunPlan& plan, const std::string& socketPath, Verdict& verdict,
           const std::function<void(const Chunk&)>& consume)
      : timeoutSeconds_(plan.timeoutSeconds),
        verdict_(&verdict),
        collector_(socketPath,
                   [this, &consume](const Chunk& chunk) {
                     stall_.note(chunk);
                     consume(chunk);
                   }),
        child_(plan.command, withSocket(plan.environment, socketPath)) {}

  RunEnd run() {
    for (;;) {
      // Decided before the look, so that a process that has come and gone is not missed.
      const bool gone = allGone();
      const bool received = collector_.receive(child_.fd(), gone ? 0ms : kTick);
      if (received || !child_.ended()) quiet_ = {};
      if (const int signal = child_.takeSignals())
        noteEnding(signal, fmt::format("npusan was interrupted ({})", strsignal(signal)));
      if ((gone && !received) || !keepTime()) break;
    }
    // A signal can tear the chunk that is being written.
    if (collector_.damage() && !ending_)
      verdict_->noteGap("the program's records are damaged: " + *collector_.damage());
    if (!ending_) leaveDaemons();
    // A program that catches the signal and exits in good order has still not done all its work.
    return {child_.exitCode(), ending_ ? ending_->signal : child_.fatalSignal(), collector_.chunks()};
  }

 private:
  struct Ending {
    int signal;
    Stopwatch since;
    bool killed = false;
  };

  static std::map<std::string, std::string> withSocket(std::map<std::string, std::string> settings,
                                                       const std::string& path) {
    settings[environment::kSocket] = path;
    return settings;
  }

  bool allGone() const {
    if (!child_.ended() || collector_.connected()) return false;
    const std::vector<ProcessStatus> left = descendants();
    if (left.empty() || ending_) return left.empty();
    return quiet_.seconds() >= kLingerSeconds &&
           std::ranges::none_of(left, hasLoadedRuntime, &ProcessStatus::id);
  }

  void endIfDue() {
    if (timeoutSeconds_ > 0 && started_.seconds() >= timeoutSeconds_) {
      noteEnding(SIGTERM, fmt::format("the --timeout of {} s ran out", timeoutSeconds_));
    } else if (stall_.stalled()) {
      noteEnding(SIGTERM, fmt::format("a wait for a rank or notify was given up, and then nothing happened "
                                      "for {} s",
                                      kStallSeconds));
    }
    if (ending_) child_.signalAll(SIGTERM);
  }

  void noteEnding(int signal, const std::string& cause) {
    if (ending_) return;
    ending_ = Ending{signal};
    verdict_->noteGap(cause + ", so the program was ended");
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

  // Such as a compiler's cache server. They are the user's, and are meant to stay.
  void leaveDaemons() {
    child_.release();
    for (const ProcessStatus& process : descendants()) {
      verdict_->warnings.push_back(fmt::format(
          "the program left {} running; a kernel that it starts from now on is not checked", process.name));
    }
  }

  double timeoutSeconds_;
  Verdict* verdict_;
  StallWatch stall_;
  Collector collector_;
  Child child_;
  Stopwatch started_;
  Stopwatch quiet_;  // since the program ended, or the last records came
  std::optional<Ending> ending_;
};

}  // namespace

std::optional<std::string> runAndCollect(const RunPlan& plan, const Supervision& supervision,
                                         Verdict& verdict, const std::function<void(const Chunk&)>& consume) {
  try {
    std::string bytes;
    appendChunk(bytes, 0, ChildRun(plan, supervision.socketPath(), verdict, consume).run());
    consume({RunEnd::kTag, 0, bytes});
  } catch (const MalformedData& error) {
    return fmt::format("the program's records cannot be checked any further ({}), so it was ended",
                       error.what());
  }
  return std::nullopt;
}

}  // namespace npusan
