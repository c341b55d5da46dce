#include "host_analyzer/trace/run_walk.h"

namespace npusan {

Arrival RunWalk::take(const Chunk& chunk) {
  if (end_) throw MalformedData("there is more after the end of the run");
  const u64 position = chunks_++;
  Arrival arrival{decodeMessage(chunk)};
  if (!arrival.message) {
    skippedChunks_ = true;
  } else if (const auto* end = std::get_if<RunEnd>(&*arrival.message)) {
    if (end->chunks != position) throw MalformedData("whole chunks are missing");
    end_ = *end;
    arrival.message.reset();
  } else if (const auto* gap = std::get_if<RunGap>(&*arrival.message)) {
    const auto known = processes_.find(chunk.process);
    arrival.wholeRun = known == processes_.end();
    if (!arrival.wholeRun) arrival.process = known->second;
    arrival.gap = *gap;
    arrival.message.reset();
  } else if (chunk.tag == ProcessBegin::kTag) {
    const auto [entry, added] = processes_.try_emplace(chunk.process);
    if (!added) arrival.replaced = entry->second;
    arrival.process = entry->second = processesBegun_++;
  } else {
    const auto known = processes_.find(chunk.process);
    if (known == processes_.end()) throw MalformedData("a chunk belongs to no process");
    arrival.process = known->second;
    arrival.launch = nextLaunch_;
    if (chunk.tag == LaunchBegin::kTag) ++nextLaunch_.number;
  }
  return arrival;
}

}  // namespace npusan
