#include "host_analyzer/commands/timeline.h"

#include <filesystem>

#include "host_analyzer/base/files.h"
#include "host_analyzer/base/words.h"
#include "host_analyzer/replay/joined_dumps.h"
#include "host_analyzer/timeline/timeline.h"
#include "host_analyzer/trace/dump_reader.h"

namespace npusan {
namespace {

void requireUsable(const std::string& dump, const std::string& output) {
  std::error_code absent;
  if (std::filesystem::is_fifo(dump, absent))
    throw UsageError(dump + " is a pipe, and a timeline reads each dump twice; save it to a file");
  if (std::filesystem::equivalent(dump, output, absent))
    throw UsageError(fmt::format("the timeline would overwrite the dump {}", dump));
}

}  // namespace

ExitStatus timelineCommand(const std::vector<std::string>& paths, const TimelineOptions& options) {
  const std::vector<std::string> dumps = findDumps(paths);
  for (const std::string& dump : dumps) requireUsable(dump, options.output);
  OutputFile output(options.output);

  Stacks stacks;
  Verdict verdict(stacks);
  verdict.selection = options.selection;
  bool whole = replayDumps(dumps, verdict, {});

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

  for (const std::string& note : trace.notes()) fmt::print(stderr, "npusan: note: {}\n", printable(note));
  fmt::print(stderr, "npusan: wrote {} with {}; open it at https://ui.perfetto.dev\n",
             printable(options.output), counted(verdict.findings.size(), "finding"));
  return whole && !verdict.droppedFindings ? ExitStatus::Clean : ExitStatus::Incomplete;
}

}  // namespace npusan
