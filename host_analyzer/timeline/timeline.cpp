#include "host_analyzer/timeline/timeline.h"

#include "host_analyzer/base/words.h"

namespace npusan::timeline {

Timeline::Timeline(const Verdict& verdict, size_t dumps, u64 maxInstructions)
    : verdict_(&verdict),
      canvas_(verdict),
      dumpsLeft_(dumps),
      maxInstructions_(maxInstructions),
      instructionsLeft_(maxInstructions) {
  beginDump();
}

void Timeline::beginDump() {
  canvas_.instructionsAllowed = instructionsLeft_ / dumpsLeft_;
  instructionsLeft_ -= canvas_.instructionsAllowed;
}

void Timeline::consume(const Chunk& chunk) {
  std::optional<Message> message = decodeMessage(chunk);
  if (!message) return;
  const auto process = processes_.find(chunk.process);
  if (auto* begin = std::get_if<ProcessBegin>(&*message)) {
    if (process != processes_.end()) {
      process->second.finish();
      processes_.erase(process);
    }
    processes_.try_emplace(chunk.process, canvas_, std::move(*begin), ++processesBegun_, chunk.process);
  } else if (process != processes_.end()) {
    process->second.draw(*message);
  }
}

void Timeline::endDump() {
  for (auto& [id, process] : processes_) process.finish();
  processes_.clear();
  canvas_.nextLaunch = {canvas_.nextLaunch.run + 1, 0};
  instructionsLeft_ += canvas_.instructionsAllowed;
  if (--dumpsLeft_ > 0) beginDump();
}

const Trace& Timeline::finish() {
  Trace& trace = canvas_.trace;
  for (const auto& [notify, wait] : canvas_.notifyWaits) {
    if (const auto record = canvas_.notifyRecords.find(notify); record != canvas_.notifyRecords.end())
      trace.connect(record->second, wait, "notify");
  }
  for (const auto& [memory, turns] : canvas_.turns) {
    StepId previous = kNoStep;
    for (const auto& [turn, step] : turns) trace.steps().order(std::exchange(previous, step), step);
  }
  canvas_.markers.addTo(trace);

  trace.note("times are logical: they show what must come before what, and measure nothing");
  if (canvas_.instructionsLeftOut > 0) {
    trace.note(fmt::format(
        "{} not drawn, past the limit of {}; choose with --launch, --kernel-name or --block-id, or raise "
        "--max-instructions",
        counted(canvas_.instructionsLeftOut, "instruction"), maxInstructions_));
  }
  if (!canvas_.selection.takesAll()) {
    trace.note(canvas_.launchesChosen == 0
                   ? "no launch matches --kernel-name, --launch and --block-id"
                   : "instructions and findings are drawn for the chosen launches and blocks only");
  }
  for (const std::string& gap : verdict_->gaps) trace.note("the findings are incomplete: " + gap);
  trace.settle();
  return trace;
}

}  // namespace npusan::timeline
