#include "host_analyzer/replay/run_replay.h"

#include <cstring>

#include "host_analyzer/replay/process_replay.h"

namespace npusan {
namespace {

// What a process follows is sent before that process goes on. If it has not come by now, it never will.
constexpr u64 kMaxBacklog = u64{64} << 20U;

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
      nextLaunch_{job.verdict.newRun()},
      gapsBefore_(job.verdict.gaps.size()) {}

RunReplay::RunReplay(Verdict& verdict, const AnalysisOptions& options)
    : RunReplay(*new Job(verdict), options) {
  ownJob_.reset(job_);
}

RunReplay::~RunReplay() = default;

void RunReplay::consume(const Chunk& chunk) {
  if (end_) throw MalformedData("there is more after the end of the run");
  const u64 position = chunks_++;
  std::optional<Message> message = decodeMessage(chunk);
  if (!message) {
    verdict_->noteGap("some chunks are of a kind that this version of npusan does not know");
    return;
  }
  if (const auto* end = std::get_if<RunEnd>(&*message)) {
    if (end->chunks != position) throw MalformedData("whole chunks are missing");
    end_ = *end;
    return;
  }
  if (const auto* first = std::get_if<ProcessBegin>(&*message)) return begin(chunk.process, *first);

  const auto known = byId_.find(chunk.process);
  if (known == byId_.end()) throw MalformedData("a chunk belongs to no process");
  Process& process = *known->second;
  const LaunchId launch = nextLaunch_;
  nextLaunch_.number += chunk.tag == LaunchBegin::kTag ? 1 : 0;
  if (process.deferred.empty() && process.ready(*message)) {
    process.apply(*message, launch);
    if (backlog_ > 0 && (chunk.tag == TaskRecord::kTag || chunk.tag == OrderEdge::kTag)) resume();
    return;
  }
  process.deferred.push_back({chunk.tag, std::string(chunk.bytes), launch});
  backlog_ += chunk.bytes.size();
  if (backlog_ > kMaxBacklog) stopWaiting(process);
}

void RunReplay::begin(u32 id, const ProcessBegin& begin) {
  if (const auto old = byId_.find(id);
      old != byId_.end() && !old->second->replay.linked() && old->second->deferred.empty()) {
    retire(*old->second);
    processes_.erase(old->second);
  }
  byId_[id] = processes_.emplace(processes_.end(), begin, *job_, *options_);
}

bool RunReplay::resume() {
  const u64 before = backlog_;
  for (bool progress = backlog_ > 0; std::exchange(progress, false);) {
    for (Process& process : processes_) progress |= resume(process);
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
      for (Process& any : processes_) any.deferred.clear();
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

bool RunReplay::linked() const {
  return backlog_ > 0 ||
         std::ranges::any_of(processes_, [](const Process& process) { return process.replay.linked(); });
}

void RunReplay::retire(Process& process) {
  if (std::optional<std::string> place = process.replay.finish()) cutShort_.push_back(*place);
}

// Each early end has one cause, and gives one message.
void RunReplay::finish(std::optional<std::string> damage) {
  try {
    resume();
    for (Process& process : processes_) {
      if (!process.deferred.empty()) stopWaiting(process);
    }
  } catch (const MalformedData& error) {
    damage = damage.value_or(std::string("the records are damaged: ") + error.what());
  }
  for (Process& process : processes_) retire(process);
  if (damage || !end_) {
    verdict_->noteGap(damage.value_or("the records end before the run did"));
  } else if (end_->signal != 0) {
    verdict_->noteGap(fmt::format("{} was killed by signal {} ({}); what it recorded until then was checked",
                                  cutShort_.empty() ? "the program" : cutShort_.front(), end_->signal,
                                  strsignal(end_->signal)));
  } else {
    for (const std::string& place : cutShort_)
      verdict_->noteGap(fmt::format("the records of {} stop before its end", place));
  }
  if (!damage && end_ && end_->exitCode != 0) verdict_->programExitCode = end_->exitCode;
  if (ownJob_) ownJob_->finish();
  // One rank of a job need not launch anything.
  const bool launched = nextLaunch_.number > 0 || (linked() && verdict_->launches > 0);
  if (!launched && verdict_->gaps.size() == gapsBefore_) {
    verdict_->noteGap(
        "no instrumented kernel ran: compile with npusan-cc --cce-enable-sanitizer, and launch a kernel");
  }
}

}  // namespace npusan
