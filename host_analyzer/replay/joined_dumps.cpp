#include "host_analyzer/replay/joined_dumps.h"

#include <list>

#include "host_analyzer/base/files.h"
#include "host_analyzer/checkers/tasks/job.h"
#include "host_analyzer/replay/run_replay.h"
#include "host_analyzer/trace/dump_reader.h"

namespace npusan {
namespace {

// A dump is read this far past a wait before the others get their turn.
constexpr u64 kReadAhead = u64{256} << 10U;

struct OpenDump {
  OpenDump(const std::string& path, Job& job, const AnalysisOptions& options, const ChunkEditor& edit)
      : reader(path),
        replay(job, options),
        consume([&](const Chunk& chunk) { replay.consume(edit ? edit(path, chunk) : chunk); }) {}

  // Reads until `limit` bytes are set aside. True if it got any further.
  bool advance(u64 limit, const std::function<bool()>& goOn) {
    bool progress = false;
    try {
      progress = replay.resume();
    } catch (const MalformedData& error) {
      reader.stopAtDamage(error.what());
    }
    while (replay.backlog() < limit && reader.readSome(consume)) {
      progress = true;
      if (!goOn()) reader.stop(kInterrupted);
    }
    return progress;
  }

  DumpReader reader;
  RunReplay replay;
  std::function<void(const Chunk&)> consume;
};

}  // namespace

bool replayDumps(const std::vector<std::string>& dumps, Verdict& verdict, const AnalysisOptions& options,
                 const std::function<bool()>& goOn, const ChunkEditor& edit) {
  Job job(verdict);
  std::list<OpenDump> linked;
  bool whole = true;
  const auto finish = [&whole](OpenDump& dump) {
    whole &= !dump.reader.damage();
    dump.replay.finish(dump.reader.damage());
  };
  for (const std::string& path : dumps) {
    if (!goOn()) {
      verdict.noteGap(kInterrupted);
      whole = false;
      break;
    }
    OpenDump& dump = linked.emplace_back(path, job, options, edit);
    dump.advance(kReadAhead, goOn);
    if (dump.replay.linked()) continue;
    finish(dump);
    linked.pop_back();
  }
  // If all wait at once, what they wait for lies further on or is missing.
  for (u64 limit = kReadAhead;;) {
    bool progress = false;
    for (OpenDump& dump : linked) progress |= dump.advance(limit, goOn);
    if (!progress && std::ranges::all_of(linked, [](const OpenDump& dump) { return dump.reader.ended(); }))
      break;
    if (!progress) limit *= 2;
  }
  for (OpenDump& dump : linked) finish(dump);
  job.finish();
  return whole;
}

}  // namespace npusan
