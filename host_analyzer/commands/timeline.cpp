#include "host_analyzer/commands/timeline.h"

#include <filesystem>

#include "host_analyzer/base/words.h"
#include "host_analyzer/output/console.h"
#include "host_analyzer/output/contents.h"
#include "host_analyzer/output/outputs.h"
#include "host_analyzer/replay/joined_dumps.h"
#include "host_analyzer/timeline/timeline.h"
#include "host_analyzer/trace/dump_search.h"

namespace npusan {

ExitStatus timelineCommand(const std::vector<std::string>& paths, const TimelineOptions& options) {
  const auto [dumps, passedOver, searched] = findDumps(paths);
  Outputs outputs;
  for (const std::string& dump : dumps) {
    std::error_code absent;
    if (std::filesystem::is_fifo(dump, absent))
      throw UsageError(dump + " is a pipe, and a timeline reads each dump twice; save it to a file");
    outputs.protect(dump, "the dump");
  }
  OutputFile& output = outputs.add(options.output, kTimelineKind);
  outputs.open();

  Stacks stacks;
  Verdict verdict(stacks);
  verdict.selection = options.selection;
  bool whole = replayDumps(dumps, verdict, {}) && passedOver.empty();
  for (const std::string& gap : passedOver) verdict.noteGap(gap);

  timeline::Timeline timeline(verdict, dumps.size(), options.maxInstructions);
  for (const std::string& dump : dumps) {
    for (const std::string& cause : timeline.draw(dump)) {
      verdict.noteGap(cause);
      whole = false;
    }
  }
  const timeline::Trace& trace = timeline.finish();
  trace.write([&output](std::string_view piece) { output.write(piece); });
  output.commit();

  for (const std::string& note : trace.notes()) say("note", note);
  say(fmt::format("npusan: wrote {} with {}; open it at https://ui.perfetto.dev\n",
                  printable(output.destination().name), counted(verdict.findings.size(), "finding")));
  return whole && !verdict.droppedFindings ? ExitStatus::Clean : ExitStatus::Incomplete;
}

}  // namespace npusan
