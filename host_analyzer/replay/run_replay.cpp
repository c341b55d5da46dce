#include "host_analyzer/replay/run_replay.h"

#include <cstring>

#include "host_analyzer/replay/process_replay.h"

namespace npusan {

RunReplay::RunReplay(Verdict& verdict, const AnalysisOptions& options)
    : verdict_(&verdict),
      options_(&options),
      launchesBefore_(verdict.launches),
      gapsBefore_(verdict.gaps.size()) {}

RunReplay::~RunReplay() = default;

void RunReplay::consume(const Chunk& chunk) {
  if (end_) throw MalformedData("there is more after the end of the run");
  const u64 position = chunks_++;
  std::optional<Message> message = decodeMessage(chunk);
  if (!message) {
    verdict_->noteGap("some chunks are of a kind that this version of npusan does not know");
    return;
  }
  std::visit(
      [&]<class Payload>(Payload& payload) {
        if constexpr (std::is_same_v<Payload, RunEnd>) {
          if (payload.chunks != position) throw MalformedData("whole chunks are missing");
          end_ = payload;
        } else if constexpr (std::is_same_v<Payload, ProcessBegin>) {
          std::unique_ptr<ProcessReplay>& process = processes_[chunk.process];
          if (process) retire(*process);
          process = std::make_unique<ProcessReplay>(std::move(payload), *verdict_, *options_);
        } else {
          const auto process = processes_.find(chunk.process);
          if (process == processes_.end()) throw MalformedData("a chunk belongs to no process");
          process->second->on(payload);
        }
      },
      *message);
}

void RunReplay::retire(ProcessReplay& process) {
  if (std::optional<std::string> place = process.finish()) cutShort_.push_back(*place);
}

// Each early end has one cause, and gives one message.
void RunReplay::finish(const std::optional<std::string>& damage) {
  for (const auto& [id, process] : processes_) retire(*process);
  if (damage || !end_) {
    verdict_->noteGap(damage.value_or("the records end before the run did"));
    return;
  }
  if (end_->exitCode != 0) verdict_->programExitCode = end_->exitCode;
  if (end_->signal != 0) {
    verdict_->noteGap(fmt::format("{} was killed by signal {} ({}); what it recorded until then was checked",
                                  cutShort_.empty() ? "the program" : cutShort_.front(), end_->signal,
                                  strsignal(end_->signal)));
  } else {
    for (const std::string& place : cutShort_)
      verdict_->noteGap(fmt::format("the records of {} stop before its end", place));
  }
  if (verdict_->launches == launchesBefore_ && verdict_->gaps.size() == gapsBefore_) {
    verdict_->noteGap(
        "no instrumented kernel ran: compile with npusan-cc --cce-enable-sanitizer, and launch a kernel");
  }
}

}  // namespace npusan
