#include "host_analyzer/timeline/timeline.h"

#include "host_analyzer/base/words.h"
#include "host_analyzer/timeline/process_drawing.h"
#include "host_analyzer/trace/walker.h"

namespace npusan::timeline {

Timeline::Timeline(const Verdict& verdict, size_t dumps, u64 maxInstructions)
    : verdict_(&verdict),
      canvas_(verdict),
      dumps_(dumps),
      maxInstructions_(maxInstructions),
      instructionsLeft_(maxInstructions) {}

std::vector<std::string> Timeline::draw(const std::string& dump) {
  canvas_.instructionsAllowed = instructionsLeft_ / (dumps_ - dumpsDrawn_);
  instructionsLeft_ -= canvas_.instructionsAllowed;
  const Omissions omissions = walkDump(dump, canvas_.stacks, dumpsDrawn_++, [this](WalkedProcess& process) {
    return std::make_unique<ProcessDrawing>(canvas_, process, ++processesBegun_);
  });
  instructionsLeft_ += canvas_.instructionsAllowed;
  return omissions.causes();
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
