#include "host_analyzer/replay/run_replay.h"

#include <csignal>
#include <cstring>

#include "host_analyzer/replay/process_replay.h"

namespace npusan {
namespace {

// What a process follows is sent before that process goes on. If it has not come by now, it never will.
constexpr u64 kMaxBacklog = u64{64} << 20U;

using RunEnding = ProcessReplay::RunEnding;

RunEnding endingOf(const RunEnd& end, RunStop stop) {
  if (stop == RunStop::stalled) return RunEnding::Died;
  for (const int fromOutside : {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGQUIT}) {
    if (end.signal == fromOutside) return RunEnding::Cut;
  }
  return end.signal != 0 ? RunEnding::Died : RunEnding::Exited;
}

}  // namespace

struct RunReplay::Process {
  struct Deferred {
    u32 tag;
    std::string bytes;
    LaunchId launch;
  };

  Process(const ProcessBegin& begin, Job& job, const AnalysisOptions& options)
      : replay(begin, job, options) {}

  bool ready(const Message& message) const { return !patient || replay.ready(message); }
  void apply(const Message& message, LaunchId launch) {
    replay.noteTestOf(message);
    if (const auto* begin = std::get_if<LaunchBegin>(&message)) return replay.on(*begin, launch);
    std::visit([this](const auto& payload) { replay.on(payload); }, message);
  }

  ProcessReplay replay;
  std::deque<Deferred> deferred;
  bool patient = true;
};

RunReplay::RunReplay(Job& job, const AnalysisOptions& options)
    : job_(&job),
      verdict_(&job.verdict),
      options_(&options),
      walk_(job.verdict.newRun()),
      gapsBefore_(job.verdict.gaps.size()) {}

RunReplay::RunReplay(Verdict& verdict, const AnalysisOptions& options)
    : RunReplay(*new Job(verdict), options) {
  ownJob_.reset(job_);
}

RunReplay::~RunReplay() = default;

void RunReplay::consume(const Chunk& chunk) {
  const Arrival arrival = walk_.take(chunk);
  if (arrival.gap) noteGap(arrival);
  if (!arrival.message) return;
  const Message& message = *arrival.message;
  if (const auto* first = std::get_if<ProcessBegin>(&message)) return begin(arrival, *first);

  Process& process = *processes_.at(arrival.process);
  if (process.deferred.empty() && process.ready(message)) {
    process.apply(message, arrival.launch);
    if (backlog_ > 0 && (chunk.tag == TaskRecord::kTag || chunk.tag == OrderEdge::kTag)) resume();
    return;
  }
  process.deferred.push_back({chunk.tag, std::string(chunk.bytes), arrival.launch});
  backlog_ += chunk.bytes.size();
  if (backlog_ > kMaxBacklog) stopWaiting(process);
}

void RunReplay::noteGap(const Arrival& arrival) {
  const RunGap& gap = *arrival.gap;
  verdict_->noteGap(std::string(gap.cause));
  if (arrival.wholeRun && gap.stop != RunStop::none) stop_ = gap.stop;
  if (gap.stop != RunStop::interrupted) return;
  if (!arrival.wholeRun) return processes_.at(arrival.process)->replay.interrupt();
  for (auto& [number, process] : processes_) process->replay.interrupt();
}

void RunReplay::begin(const Arrival& arrival, const ProcessBegin& begin) {
  if (arrival.replaced) {
    Process& old = *processes_.at(*arrival.replaced);
    if (!old.replay.linked() && old.deferred.empty()) {
      noteCutShort(old.replay.finish(RunEnding::Exited));
      processes_.erase(*arrival.replaced);
    }
  }
  processes_.emplace(arrival.process, std::make_unique<Process>(begin, *job_, *options_));
  if (stop_ == RunStop::interrupted) processes_.at(arrival.process)->replay.interrupt();
}

bool RunReplay::resume() {
  const u64 before = backlog_;
  for (bool progress = backlog_ > 0; std::exchange(progress, false);) {
    for (auto& [number, process] : processes_) progress |= resume(*process);
  }
  return backlog_ != before;
}

bool RunReplay::resume(Process& process) {
  const u64 before = backlog_;
  for (; !process.deferred.empty(); process.deferred.pop_front()) {
    const Process::Deferred& next = process.deferred.front();
    const Message message = *decodeMessage({next.tag, 0, next.bytes});
    if (!process.ready(message)) break;
    try {
      process.apply(message, next.launch);
    } catch (const MalformedData&) {
      for (auto& [number, any] : processes_) any->deferred.clear();
      backlog_ = 0;
      throw;
    }
    backlog_ -= next.bytes.size();
  }
  return backlog_ != before;
}

void RunReplay::stopWaiting(Process& process) {
  process.patient = false;
  job_->noteMissingRecords();
  resume();
}

void RunReplay::withdrawExplained() { job_->undefinedReads.withdrawRacing(); }

bool RunReplay::linked() const {
  return backlog_ > 0 ||
         std::ranges::any_of(processes_, [](const auto& entry) { return entry.second->replay.linked(); });
}

LaunchReplay* RunReplay::findLaunch(u32 process, LaunchNumber launch) {
  return processes_.contains(process) ? processes_.at(process)->replay.findLaunch(launch) : nullptr;
}

void RunReplay::noteCutShort(const std::optional<std::string>& place) {
  if (place) cutShort_.push_back(*place);
}

// Each early end has one cause, and gives one message.
void RunReplay::finish(std::optional<std::string> damage) {
  try {
    resume();
    for (auto& [number, process] : processes_) {
      if (!process->deferred.empty()) stopWaiting(*process);
    }
  } catch (const MalformedData& error) {
    damage = damage.value_or(std::string("the records are damaged: ") + error.what());
  }
  if (walk_.skippedChunks())
    verdict_->noteGap("some chunks are of a kind that this version of npusan does not know");
  const std::optional<RunEnd>& end = walk_.end();
  const RunEnding ending = damage || !end ? RunEnding::Cut : endingOf(*end, stop_);
  for (auto& [number, process] : processes_) noteCutShort(process->replay.finish(ending));
  if (damage || !end) {
    verdict_->noteGap(damage.value_or("the records end before the run did"));
  } else if (end->signal != 0) {
    verdict_->noteGap(fmt::format("{} was killed by signal {} ({}); what it recorded until then was checked",
                                  cutShort_.empty() ? "the program" : cutShort_.front(), end->signal,
                                  strsignal(end->signal)));
  } else {
    for (const std::string& place : cutShort_)
      verdict_->noteGap(fmt::format("the records of {} stop before its end", place));
  }
  if (!damage && end && end->exitCode != 0) verdict_->programExitCode = end->exitCode;
  if (ownJob_) ownJob_->finish();
  // One rank of a job need not launch anything.
  const bool launched = walk_.launches() > 0 || (linked() && verdict_->launches > 0);
  if (!launched && verdict_->gaps.size() == gapsBefore_) {
    verdict_->noteIdleRun();
  }
}

}  // namespace npusan
